package gtid

import (
	"regexp"
	"strconv"
)

// ownedPart is a UUID, a tag, or a number whose owner follows.
var ownedPart = regexp.MustCompile(`([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})|:([a-z_][a-z0-9_]*)|:([0-9]+)#`)

// ParseOwned reads @@GLOBAL.gtid_owned, in which each number is followed by # and the id of its session. MySQL puts
// nothing between that id and the next UUID, and may cut the text short, so it is no ordinary GTID set.
func ParseOwned(text string) Set {
	var set Builder
	var uuid, tag string
	for _, part := range ownedPart.FindAllStringSubmatch(text, -1) {
		switch number, err := strconv.ParseInt(part[3], 10, 64); {
		case part[1] != "":
			uuid, tag = part[1], ""
		case part[2] != "":
			tag = part[2]
		case err == nil && uuid != "":
			set.Add(uuid, tag, number)
		}
	}
	return set.Build()
}
