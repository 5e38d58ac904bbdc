package gtid

import (
	"regexp"
	"strconv"
)

// ownedPart matches a UUID, a tag, or a transaction number with the "#" that follows it.
var ownedPart = regexp.MustCompile(`([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})|:([a-z_][a-z0-9_]*)|:([0-9]+)#`)

// ParseOwned reads @@GLOBAL.gtid_owned, which Parse cannot. In that text each number is followed by "#" and the ID of
// the session that owns it. MySQL puts no separator between that ID and the next UUID, and may truncate the text.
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
