package compare

import "testing"

func TestParseName(t *testing.T) {
	for text, want := range map[string]Name{
		"shop": {"shop", ""}, "shop.orders": {"shop", "orders"}, "`a.b`.c d": {"a.b", "c d"}, "```a```.`b``c`": {"`a`", "b`c"},
	} {
		for _, spelling := range []string{text, want.String()} {
			if got, ok := ParseName(spelling); !ok || got != want {
				t.Errorf("%s gave %#v, %t", spelling, got, ok)
			}
		}
	}
	for _, text := range []string{"", ".", "a.", ".b", "a.b.c", "`a", "`a`b", "a`b`", "``.b", "a.`b``"} {
		if got, ok := ParseName(text); ok {
			t.Errorf("%q gave %#v", text, got)
		}
	}
}
