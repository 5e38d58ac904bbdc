package job

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/testkit"
)

func TestResultFits(t *testing.T) {
	path := filepath.Join(t.TempDir(), "result")
	long := protocol.Result{
		Failure: strings.Repeat("<é", 5000), Warning: strings.Repeat("\x01", 5000), GTIDs: strings.Repeat("a:1,", 5000),
		Path: "a/b/c/d", InitCnf: strings.Repeat("x", 1000), Damaged: slices.Repeat([]string{strings.Repeat("d", 200)}, 50),
	}
	testkit.Check(t, writeResult(path, long, shortenResult))
	text := testkit.Must(os.ReadFile(path))(t)
	got := testkit.Must(protocol.Decode[protocol.Result](string(text)))(t)
	if len(text) >= 4096 || !strings.HasPrefix(got.Failure, "<é<é") || !strings.HasSuffix(got.GTIDs, "...") || got.Path != long.Path || got.InitCnf != long.InitCnf {
		t.Errorf("it wrote %d bytes: %s", len(text), text)
	}
	// A restore would be made with the wrong settings.
	if writeResult(path, protocol.Result{InitCnf: strings.Repeat("x", 5000)}, shortenResult) == nil {
		t.Error("it wrote a result that cannot be shortened")
	}
}
