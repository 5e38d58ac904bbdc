//go:build sandbox && long

package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/pkg/errors"
	discoveryv1 "k8s.io/api/discovery/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

// frozenEndpoints refuses each change of an EndpointSlice in the namespace of its own name.
const frozenEndpoints = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
    resourceRules: [{apiGroups: [discovery.k8s.io], apiVersions: [v1], operations: [UPDATE], resources: [endpointslices]}]
  validations: [{expression: "false"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s, validationActions: [Deny]}
`

// checkLaggingEndpoints has Kubernetes' EndpointSlice controller fail so often that it puts its next try off for minutes,
// as it does when outages of the API server have left its cache behind.
func checkLaggingEndpoints(t *testing.T, cluster *harness.Cluster, load *harness.Load) {
	const failures = 9
	service := cluster.Names.LeaderService()
	awaitFrozen := func(wanted bool) {
		harness.Await(t, harness.ReactionTime, "the policy to take effect", func() error {
			var slices discoveryv1.EndpointSliceList
			harness.Must(t, cluster.List(&slices, client.MatchingLabels{discoveryv1.LabelServiceName: service}))
			if err := cluster.API.Update(t.Context(), &slices.Items[0], client.DryRunAll); (err != nil) != wanted {
				return errors.Errorf("an update gave %v", err)
			}
			return nil
		})
	}
	cluster.Apply(t, fmt.Sprintf(frozenEndpoints, cluster.Name))
	awaitFrozen(true)
	writer := cluster.Writer(t)
	requireSuccess(t, cluster, protocol.Switchover, cluster.Followers(t)[0])
	for failure := range failures {
		cluster.Kubectl(t, "annotate", "--namespace", cluster.Name, "--overwrite", "service", service, fmt.Sprint("failure=", failure))
	}
	time.Sleep(2 * time.Second) // for the one retry that it had planned before those
	if _, err := writer.Query("SELECT 1"); err == nil {
		t.Error("the former leader answers a client of the leader Service")
	}
	cluster.Kubectl(t, "delete", "validatingadmissionpolicy,validatingadmissionpolicybinding", cluster.Name)
	awaitFrozen(false)
	load.AwaitWriteAfter(t, time.Now(), harness.ReactionTime)
}
