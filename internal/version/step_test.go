package version_test

import (
	"cmp"
	"testing"

	"risso.dev/mysql-operator/internal/version"
)

func TestSeriesCompare(t *testing.T) {
	ascending := []string{"8.0", "8.4", "9.6", "9.10", "10.0"}
	for i, a := range ascending {
		series := parse(t, a+".7").Series()
		if series.String() != a {
			t.Errorf("%s.7 is in the series %s", a, series)
		}
		for j, b := range ascending {
			if got := series.Compare(parse(t, b+".0").Series()); got != cmp.Compare(i, j) {
				t.Errorf("%s compared to %s is %d", a, b, got)
			}
		}
	}
}

func TestSkips(t *testing.T) {
	for _, test := range []struct{ from, to, want string }{
		{"8.0", "8.0", ""}, {"8.0", "8.3", ""}, {"8.0", "8.4", ""}, {"8.4", "9.6", ""}, {"8.4", "9.7", ""}, {"9.7", "10.0", ""},
		{"9.6", "8.0", ""},
		{"5.7", "8.4", "8.0"}, {"8.0", "9.0", "8.4"}, {"8.3", "9.6", "8.4"}, {"8.0", "10.0", "8.4"}, {"9.6", "10.0", "9.7"},
	} {
		got := ""
		if between, skips := parse(t, test.from+".0").Series().Skips(parse(t, test.to+".0").Series()); skips {
			got = between.String()
		}
		if got != test.want {
			t.Errorf("from %s to %s skips %q, want %q", test.from, test.to, got, test.want)
		}
	}
}

func TestCanDowngradeTo(t *testing.T) {
	for _, test := range []struct {
		from, to string
		want     bool
	}{
		{"8.4.2", "8.4.0", true}, {"8.0.42", "8.0.34", true}, {"9.7.1", "9.7.0", true},
		{"8.0.42", "8.0.33", false}, {"8.4.0", "8.0.42", false}, {"9.6.1", "9.6.0", false}, {"9.7.0", "8.4.2", false},
	} {
		if got := parse(t, test.from).CanDowngradeTo(parse(t, test.to)); got != test.want {
			t.Errorf("from %s to %s: got %t", test.from, test.to, got)
		}
	}
}

func TestStepTo(t *testing.T) {
	for _, test := range []struct {
		name, from, to string
		want           version.Step
	}{
		{"the same release", "8.4.2", "8.4.2", version.Forward},
		{"another build of it", "8.0.33-25", "8.0.33-log", version.Forward},
		{"a later patch", "8.4.2", "8.4.10", version.Forward},
		{"the next LTS series", "8.0.42", "8.4.0", version.Forward},
		{"past innovation series", "8.4.2", "9.7.0", version.Forward},
		{"past an LTS series", "8.0.42", "9.6.0", version.SkipsSeries},
		{"past an LTS series, from an innovation series", "9.6.0", "10.0.0", version.SkipsSeries},
		{"back within an LTS series", "8.4.2", "8.4.0", version.Downgrade},
		{"back to 8.0.34", "8.0.42", "8.0.34", version.Downgrade},
		{"back to before 8.0.34", "8.0.42", "8.0.33", version.ImpossibleDowngrade},
		{"back within an innovation series", "9.6.1", "9.6.0", version.ImpossibleDowngrade},
		{"back one series", "8.4.0", "8.0.42", version.ImpossibleDowngrade},
		{"back past an LTS series", "9.6.0", "8.0.42", version.ImpossibleDowngrade},
	} {
		if got := parse(t, test.from).StepTo(parse(t, test.to)); got != test.want {
			t.Errorf("%s: from %s to %s is step %d, want %d", test.name, test.from, test.to, got, test.want)
		}
	}
}
