package mysqlcluster

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/clip"
	"risso.dev/mysql-operator/internal/mycnf"
	"risso.dev/mysql-operator/internal/protocol"
)

const (
	confField = "spec.mysqlOpts.mysqlConf"
	// mysqld reads a line in pieces of 4096 bytes, and would take the rest of a longer one as a new setting.
	maxLineBytes = 4000
	// The check's pod gets my.cnf in an annotation.
	maxConfigBytes = 64 << 10
)

var keyPattern = regexp.MustCompile(`^[a-z][a-z0-9_.]{0,127}$`)

// Config is the text of the servers' option files.
type Config struct {
	// MyCnf holds the defaults, then the user's settings.
	MyCnf string
	// InitCnf holds those of them that are fixed when a data folder is made.
	InitCnf string
}

func (c Config) hash() string { return protocol.ConfigHash(c.MyCnf) }

// Config returns the option files, or a Stall if the spec is invalid.
func (c *Cluster) Config() (Config, error) { return c.config, c.specErr }

// ConfigAdmitted reports whether the members may be given the spec's my.cnf. Until then they keep the last one.
func (c *Cluster) ConfigAdmitted() bool { return c.release.open() }

// option is one line of an option file. Its value is already quoted, and empty for a bare key.
type option struct{ key, value string }

// variable returns the name of what the option sets.
func (o option) variable() string { return strings.TrimPrefix(o.key, "loose_") }

func (o option) String() string {
	if o.value == "" {
		return o.key
	}
	return o.key + " = " + o.value
}

func (c *Cluster) renderConfig() (Config, error) {
	user, err := c.userOptions()
	if err != nil {
		return Config{}, err
	}
	var all, fixed []option
	for _, preset := range c.presets() {
		if !slices.ContainsFunc(user, preset.givesWayTo) {
			all = append(all, preset.option)
		}
	}
	for _, o := range user {
		all = append(all, o)
		if _, isFixed := fixedDefaults[o.variable()]; isFixed {
			fixed = append(fixed, option{o.variable(), o.value})
		}
	}
	config := Config{MyCnf: optionFile(all), InitCnf: optionFile(fixed)}
	if len(config.MyCnf) > maxConfigBytes {
		return Config{}, errors.Errorf("%s: my.cnf may have at most %d KiB", confField, maxConfigBytes>>10)
	}
	return config, nil
}

// userOptions returns the spec's settings in a fixed order.
func (c *Cluster) userOptions() ([]option, error) {
	var options []option
	spellings := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(c.Spec.MysqlOpts.MysqlConf)) {
		o, err := newOption(mycnf.Normalize(key), c.Spec.MysqlOpts.MysqlConf[key].Raw)
		if err != nil {
			return nil, errors.Wrapf(err, "%s[%q]", confField, clip.Plain(key, maxWordBytes))
		}
		if other, isRepeated := spellings[o.variable()]; isRepeated {
			return nil, errors.Errorf("%s: %q and %q are the same setting, so keep only one", confField, other, key)
		}
		spellings[o.variable()] = key
		options = append(options, o)
	}
	slices.SortFunc(options, func(a, b option) int { return strings.Compare(a.key, b.key) })
	return options, nil
}

func newOption(key string, value []byte) (option, error) {
	if !keyPattern.MatchString(key) {
		return option{}, errors.New("a key starts with a letter, and has at most 128 letters, digits, '_', '-' and '.'")
	}
	if why, isReserved := mycnf.Reserved(key); isReserved {
		return option{}, errors.Errorf("may not be set, because %s", why)
	}
	o := option{key: key}
	var err error
	if o.value, err = optionValue(o.variable(), value); err != nil {
		return option{}, err
	}
	if len(o.String()) > maxLineBytes {
		return option{}, errors.Errorf("mysqld reads no setting longer than %d bytes", maxLineBytes)
	}
	return o, nil
}

func optionFile(options []option) string {
	lines := []string{"[mysqld]"}
	for _, o := range options {
		lines = append(lines, o.String())
	}
	return strings.Join(lines, "\n") + "\n"
}
