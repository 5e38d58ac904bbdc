package render

import (
	"maps"
	"slices"
	"strings"
)

// fixedDefaults lists the variables that cannot change once there is data, each with the spellings of its default.
var fixedDefaults = map[string][]string{
	"lower_case_table_names": {"0"},
	"innodb_page_size":       {"16384", "16k", "16K"},
	"innodb_data_file_path":  {"ibdata1:12M:autoextend"},
}

// ConflictWith compares InitCnf with the init.cnf that some data was made with. If they differ, so that mysqld would not
// start on that data, it returns the first such variable and the value that the data needs.
func (c Config) ConflictWith(dataInitCnf string) (variable, needed string) {
	wanted, made := fixedSettings(c.InitCnf), fixedSettings(dataInitCnf)
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		if made[key] != wanted[key] {
			return key, made[key]
		}
	}
	return "", ""
}

// fixedSettings reads an init.cnf, and fills in the defaults.
func fixedSettings(initCnf string) map[string]string {
	values := map[string]string{}
	for key, spellings := range fixedDefaults {
		values[key] = spellings[0]
	}
	for line := range strings.Lines(initCnf) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), " = ")
		value = strings.Trim(value, `"`)
		if spellings, isFixed := fixedDefaults[key]; isFixed && !slices.Contains(spellings, value) {
			values[key] = value
		}
	}
	return values
}
