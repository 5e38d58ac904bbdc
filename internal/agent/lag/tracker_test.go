package lag

import (
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/gtid"
)

func upTo(number int64) gtid.Set {
	return gtid.Range("3e11fa47-71ca-11e1-9e33-c80aa9429562", "", 1, number)
}

func TestWhenACopyIsWithinTheLag(t *testing.T) {
	const maxLag = 30 * time.Second
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for name, test := range map[string]struct {
		seconds int64
		// leader and own give the transactions executed at each second. The leader is not heard where it gives 0.
		leader, own func(second int64) int64
		want        bool
	}{
		"idle":                      {600, func(int64) int64 { return 5 }, func(int64) int64 { return 5 }, true},
		"never caught up":           {10, func(int64) int64 { return 5 }, func(int64) int64 { return 4 }, false},
		"steadily a little behind":  {600, func(s int64) int64 { return s + 20 }, func(s int64) int64 { return s }, true},
		"steadily far behind":       {600, func(s int64) int64 { return s + 40 }, func(s int64) int64 { return s }, false},
		"stuck behind an idle one":  {60, func(s int64) int64 { return min(s, 11) }, func(s int64) int64 { return min(s, 10) }, false},
		"cut off from the leader":   {60, func(s int64) int64 { return max(10-s, 0) }, func(int64) int64 { return 10 }, false},
		"back after hours of stuck": {9000, func(s int64) int64 { return s }, func(s int64) int64 { return max(s/9000*8999, 1) }, true},
	} {
		t.Run(name, func(t *testing.T) {
			var tracker Tracker
			now := start
			for second := int64(1); second <= test.seconds; second++ {
				now = now.Add(time.Second)
				if executed := test.leader(second); executed > 0 {
					tracker.NoteLeader(now, upTo(executed))
				}
				tracker.NoteCopy(upTo(test.own(second)))
				if len(tracker.marks) > maxMarks {
					t.Fatalf("it keeps %d marks after %d s", len(tracker.marks), second)
				}
			}
			if got := tracker.Within(now, maxLag); got != test.want {
				t.Errorf("within is %t at a lag of %s", got, now.Sub(tracker.asOf))
			}
		})
	}
}

func TestTheLagOfACopyThatIsSteadilyAnHourBehind(t *testing.T) {
	const behind = 3600
	var tracker Tracker
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for second := int64(1); second <= 3*behind; second++ {
		now := start.Add(time.Duration(second) * time.Second)
		tracker.NoteLeader(now, upTo(second+1))
		tracker.NoteCopy(upTo(max(second+1-behind, 1)))
		if lag := now.Sub(tracker.AsOf()).Seconds(); second > behind && (lag < behind || lag > behind+behind/50) {
			t.Fatalf("after %d s the lag is %.0f s", second, lag)
		}
	}
}
