package version_test

import (
	"slices"
	"strings"
	"testing"

	"risso.dev/mysql-operator/internal/version"
)

// offers reads lines of "KEY IMAGE STATUS".
func offers(lines ...string) []version.Offer {
	var all []version.Offer
	for _, prefix := range lines {
		parts := strings.Split(prefix, " ")
		all = append(all, version.Offer{Version: parts[0], Image: parts[1], Status: parts[2]})
	}
	return all
}

var catalogue = offers(
	"5.7.44-48 acme/db:5.7.44-48 recommended",
	"8.0.40-31 acme/db:8.0.40-31 available",
	"8.0.46-37 acme/db:8.0.46-37.1 recommended",
	"8.4.1-1 acme/db:8.4.1-1 available",
	"8.4.8-8 acme/db:8.4.8-8.1 recommended",
	"8.4.10-10 acme/db:8.4.10-10.1 recommended",
	"8.4.11-11 acme/db:8.4.11-11 available",
	"8.4.12-12 acme/db:8.4.12-12 disabled",
	"8.4.13-13 acme/db:8.4.13-13 status_invalid",
	"8.4.14-14 acme/db:8.4.14-14 ",
	"9.6.0 acme/db:9.6.0 available",
	"nightly acme/db:nightly recommended",
)

type choiceTest struct {
	name, apply, image string
	running            string // empty for a fresh cluster, and for a companion
	offers             []version.Offer
	rejected           []string
	want, why          string
}

func (test choiceTest) rejects(image string) bool { return slices.Contains(test.rejected, image) }

// check tries the offers in both orders, because a version service's matrix is unordered.
func (test choiceTest) check(t *testing.T, usual []version.Offer, choose func([]version.Offer) version.Choice) {
	t.Helper()
	if test.offers != nil {
		usual = test.offers
	}
	reversed := slices.Clone(usual)
	slices.Reverse(reversed)
	for _, offered := range [][]version.Offer{usual, reversed} {
		got := choose(offered)
		if got.Image != test.want || !strings.Contains(got.Why, test.why) || (got.Version == "") != (got.Image == "") {
			t.Errorf("%s: got %+v, want %q because %q", test.name, got, test.want, test.why)
		}
	}
}

func checkMysql(t *testing.T, tests []choiceTest) {
	t.Helper()
	for _, test := range tests {
		current := version.Current{Image: test.image, Fresh: test.running == ""}
		if !current.Fresh {
			current.Version = parse(t, test.running)
		}
		test.check(t, catalogue, func(offered []version.Offer) version.Choice {
			return version.ChooseMysql(offered, apply(t, test.apply), current, test.rejects)
		})
	}
}

func TestChooseMysqlFollowsApply(t *testing.T) {
	var tests []choiceTest
	for _, row := range [][4]string{
		{"8.4.5", "never", "", "upgrades are disabled"},
		{"8.4.5", "recommended", "acme/db:8.4.10-10.1", "8.4.10-10 is the newest recommended release of 8.4"},
		{"8.4.5", "latest", "acme/db:8.4.11-11", "8.4.11-11 is the newest release of 8.4"},
		{"8.0.33", "latest", "acme/db:8.0.46-37.1", "of 8.0"},
		{"8.0.33", "8.4-recommended", "acme/db:8.4.10-10.1", "of 8.4"},
		{"8.4.5", "9.6-latest", "acme/db:9.6.0", "of 9.6"},
		{"8.4.0", "8.4.1", "acme/db:8.4.1-1", "8.4.1-1 is the version asked for"},
		{"8.0.33", "8.4.8-8", "acme/db:8.4.8-8.1", "asked for"},
		{"8.4.5", "8.4.8-8.1", "acme/db:8.4.8-8.1", "asked for"},
		{"8.4.10", "recommended", "", "8.4.10-10 is the newest recommended release of 8.4"},
		{"8.4.11", "recommended", "", "the service recommends only older releases"},
		{"8.4.20", "latest", "", "the service offers only older releases"},
		{"8.4.10", "8.4.8", "", "8.4.8 is older than what runs"},
		{"8.4.5", "8.4.12", "", "the service does not offer 8.4.12"},
		{"8.4.5", "8.4.10-1", "", "the service does not offer 8.4.10-1"},
		{"8.4.5", "8.0-recommended", "", "8.0 is older than the running series, 8.4"},
		{"8.0.33", "9.6-latest", "", "9.6 is more than one series from 8.0: name 8.4 first"},
		{"8.0.33", "9.6.0", "", "name 8.4 first"},
		{"8.4.5", "9.6-recommended", "", "the service recommends no release of 9.6"},
		{"9.1.0", "latest", "", "the service offers no release of 9.1"},
		{"0.0.0", "8.4-latest", "", "not known yet"},
	} {
		tests = append(tests, choiceTest{
			name: row[1] + " on " + row[0], running: row[0], image: "acme/db:" + row[0], apply: row[1], want: row[2], why: row[3],
		})
	}
	checkMysql(t, tests)
}

func TestChooseMysqlRespectsTheImage(t *testing.T) {
	var tests []choiceTest
	for _, row := range [][4]string{
		{"a.test:5000/hub/acme/db:8.4.5", "8.4.5", "a.test:5000/hub/acme/db:8.4.10-10.1", "newest"},
		{"a.test/db:8.4.5", "8.4.5", "a.test/db:8.4.10-10.1", "newest"},
		{"acme/db", "8.4.5", "acme/db:8.4.10-10.1", "newest"},
		{"acme/db:8.4.10-9", "8.4.10", "acme/db:8.4.10-10.1", "newest"},
		{"acme/db:8.4.10-10.1", "8.4.10", "", "newest"},
		{"acme/db:8.4.10-10.2", "8.4.10", "", "older"},
		{"acme/db:8.4", "8.4.10", "", "newest"},
		{"acme/db:8.4", "8.4.11", "", "older"},
		{"acme/db:8.4.10-10.1", "8.4.5", "", "newest"},
		{"acme/db:8.4.11-11", "8.4.5", "", "older"},
		{"acme/db:8.4.5" + digest, "8.4.5", "", "pinned by digest"},
		{"mysql:8.4.5", "8.4.5", "", "the service offers acme/db, not mysql: this cluster needs a catalogue of its own"},
	} {
		tests = append(tests, choiceTest{
			name: row[0] + " on " + row[1], image: row[0], running: row[1], apply: "recommended", want: row[2], why: row[3],
		})
	}
	checkMysql(t, tests)
}

func TestChooseMysqlPassesOverWhatCannotBeUsed(t *testing.T) {
	tests := []choiceTest{
		{name: "nothing", offers: []version.Offer{}, why: "no usable release"},
		{name: "required", offers: offers("8.4.6 db:8.4.6 required"), want: "a.test/db:8.4.6"},
		{name: "another publisher", offers: offers("8.4.6 b.test/x/db:8.4.6 recommended"), want: "a.test/db:8.4.6"},
		{name: "an offered digest", offers: offers("8.4.6 db:8.4.6" + digest + " recommended"), want: "a.test/db:8.4.6" + digest},
		{name: "a key that hides an older tag", offers: offers("8.4.6 db:8.4.4 recommended"), why: "older"},
		{name: "two distributions", offers: offers("8.4.6 db:8.4.6 recommended", "8.4.7 other:8.4.7 recommended"), want: "a.test/db:8.4.6"},
		{
			name: "one rejected", rejected: []string{"a.test/db:8.4.10-10.1"},
			want: "a.test/db:8.4.8-8.1", why: "8.4.8-8 is the next best, as a.test/db:8.4.10-10.1 was rejected",
		},
		{name: "all rejected", rejected: []string{"a.test/db:8.4.10-10.1", "a.test/db:8.4.8-8.1"}, why: "a.test/db:8.4.10-10.1 was rejected"},
	}
	for _, image := range []string{"", "db", "db:", "DB:8.4.6", "https://a.test/db:8.4.6", "db:8.4.6\n", "db:8.4.6@sha256:a"} {
		tests = append(tests, choiceTest{
			name: "the name " + image, offers: offers("8.4.5 db:8.4.5 recommended", "8.4.6 "+image+" recommended"), why: "not the name of an image",
		})
	}
	for i := range tests {
		tests[i].apply, tests[i].image, tests[i].running = "recommended", "a.test/db:8.4.5", "8.4.5"
	}
	checkMysql(t, tests)
}

func TestChooseMysqlForAFreshCluster(t *testing.T) {
	checkMysql(t, []choiceTest{
		{name: "the default's series", apply: "latest", image: "acme/db:8.0.33", want: "acme/db:8.0.46-37.1"},
		{name: "a tag that is a series", apply: "latest", image: "acme/db:8.0", want: "acme/db:8.0.46-37.1"},
		{name: "a series not on offer", apply: "recommended", image: "acme/db:9.1.0", want: "acme/db:8.4.10-10.1"},
		{name: "no series", apply: "latest", image: "acme/db:lts", want: "acme/db:9.6.0"},
		{name: "older", apply: "8.0.40", image: "acme/db:8.4.10-10.1", want: "acme/db:8.0.40-31"},
		{name: "two series on", apply: "9.6-latest", image: "acme/db:8.0.33", want: "acme/db:9.6.0"},
		{name: "another distribution", apply: "recommended", image: "mysql:8.4.20", want: "acme/db:8.4.10-10.1"},
		{name: "the default's mirror", apply: "recommended", image: "a.test/acme/db:8.4.5", want: "a.test/acme/db:8.4.10-10.1"},
		{
			name: "the catalogue's registry", apply: "latest", image: "acme/db:8.4.5",
			offers: offers("8.4.2 b.test/db:8.4.2 available"), want: "b.test/db:8.4.2",
		},
		{name: "unsupported", apply: "5.7-latest", image: "acme/db:8.4.5", why: "no release of 5.7"},
	})
}

func TestChooseCompanion(t *testing.T) {
	usual := offers(
		"2.9.0 acme/pmm:2.9.0 available",
		"2.44.1-2 acme/pmm:2.44.1-2 recommended",
		"2.45.0 acme/pmm:2.45.0 available",
		"2.46.0 acme/pmm:2.46.0 disabled",
		"3.8.1 acme/pmm:3.8.1 recommended",
	)
	for _, test := range []choiceTest{
		{name: "disabled", image: "acme/pmm:2.9.0", why: "disabled"},
		{name: "recommended", apply: "recommended", image: "acme/pmm:2.9.0", want: "acme/pmm:2.44.1-2", why: "recommended release of 2.x"},
		{name: "MySQL's version", apply: "8.4.2", image: "acme/pmm:2.9.0", want: "acme/pmm:2.44.1-2"},
		{name: "MySQL's series", apply: "8.4-latest", image: "acme/pmm:2.9.0", want: "acme/pmm:2.45.0"},
		{name: "a mirror", apply: "latest", image: "a.test/pmm:v3.1", want: "a.test/pmm:3.8.1"},
		{name: "a newer build", apply: "recommended", image: "acme/pmm:2.44.1-1", want: "acme/pmm:2.44.1-2"},
		{name: "a tag that may be newer", apply: "latest", image: "acme/pmm:3.8", why: "3.8.1 is the newest"},
		{name: "ahead", apply: "latest", image: "acme/pmm:3.9.0", why: "only older"},
		{name: "another major", apply: "latest", image: "acme/pmm:1.17.0", why: "no release of 1.x"},
		{name: "no version", apply: "latest", image: "acme/pmm:latest", why: "not a version"},
		{name: "pinned", apply: "latest", image: "acme/pmm:2.9.0" + digest, why: "pinned"},
		{name: "another program", apply: "latest", image: "acme/agent:2.9.0", why: "a catalogue of its own"},
		{name: "rejected", apply: "latest", image: "acme/pmm:2.9.0", rejected: []string{"acme/pmm:2.45.0"}, want: "acme/pmm:2.44.1-2"},
		{
			name: "a tag numbered apart from its key", apply: "latest", image: "bundle:1.12.0-proxy",
			offers: offers("2.5.1 bundle:1.13.0-proxy available"), want: "bundle:1.13.0-proxy",
		},
	} {
		test.check(t, usual, func(offered []version.Offer) version.Choice {
			return version.ChooseCompanion(offered, apply(t, test.apply), test.image, test.rejects)
		})
	}
}
