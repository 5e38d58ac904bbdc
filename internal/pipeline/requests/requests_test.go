package requests_test

import (
	"strings"
	"testing"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/pipeline/pipelinetest"
	"risso.dev/mysql-operator/internal/protocol"
)

func TestRequests(t *testing.T) {
	f := pipelinetest.Healthy(t)
	seen := map[string]bool{}
	for _, tc := range []struct {
		value string
		want  v1alpha1.RequestState
		isNew bool
	}{
		{"db-mysql-0", v1alpha1.RequestPending, true},
		{"db-mysql-0", v1alpha1.RequestPending, false},
		{"any", v1alpha1.RequestFailed, true},
		{"db-mysql-0", v1alpha1.RequestPending, true},
		{"", v1alpha1.RequestFailed, false},
		{"db-mysql-0", v1alpha1.RequestFailed, false},
		{"db-mysql-0@2@3", v1alpha1.RequestPending, true},
		{"other-mysql-0", v1alpha1.RequestFailed, true},
		{"db-mysql-0@" + strings.Repeat("x", 300), v1alpha1.RequestFailed, true},
	} {
		f.Object.Annotations = map[string]string{"mysql.risso.dev/rebuild": tc.value}
		open := f.Plan().Requests.ForAgents()
		f.Object.Status = f.NextStatus()
		request := f.Object.Status.Requests[0]
		if request.State != tc.want || seen[request.ID] == tc.isNew || (len(open) == 1) != (tc.want == v1alpha1.RequestPending) {
			t.Errorf("rebuild=%s gives %+v, and the agents get %v", tc.value, request, open)
		}
		seen[request.ID] = true
		// An answer to another request must not end the next one.
		f.Record.Outcomes = []protocol.Outcome{{Request: protocol.Request{Type: protocol.Rebuild, ID: "other"}, State: protocol.Succeeded}}
	}
}
