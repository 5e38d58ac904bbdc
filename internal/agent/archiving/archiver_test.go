package archiving

import (
	"testing"

	"risso.dev/mysql-operator/internal/protocol"
)

func TestWhenBinlogsAreKept(t *testing.T) {
	for name, test := range map[string]struct {
		report        *protocol.ArchiveReport
		diskLow, want bool
	}{
		"no report yet":          {want: true},
		"up to date":             {report: &protocol.ArchiveReport{}},
		"behind":                 {report: &protocol.ArchiveReport{Behind: true}, want: true},
		"failing":                {report: &protocol.ArchiveReport{Failure: "denied"}, want: true},
		"failing, on a low disk": {report: &protocol.ArchiveReport{Failure: "denied"}, diskLow: true},
	} {
		if got := needsBinlogs(test.report, test.diskLow); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
