package election

import (
	"reflect"
	"testing"
)

// TestGroupsDependOneWay keeps each group readable without the groups that come after it.
func TestGroupsDependOneWay(t *testing.T) {
	all := reflect.TypeFor[groups]()
	position := map[reflect.Type]int{all: all.NumField(), reflect.TypeFor[Snapshot](): all.NumField()}
	for i := range all.NumField() {
		position[all.Field(i).Type] = i
	}
	for i := range all.NumField() {
		group := all.Field(i).Type
		for field := range group.Fields() {
			used := field.Type
			if used.Kind() == reflect.Pointer {
				used = used.Elem()
			}
			if at, ok := position[used]; ok && at >= i {
				t.Errorf("%s uses %s, which does not come before it in groups", group.Name(), used.Name())
			}
		}
	}
}
