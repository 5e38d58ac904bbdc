package mycnf

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// Variables holds a server's global variables, as SHOW VARIABLES gives them.
type Variables map[string]string

// longestShown is the length at which SHOW VARIABLES truncates a value.
const longestShown = 1024

var (
	shownInteger  = regexp.MustCompile(`^-?\d+$`)
	shownFraction = regexp.MustCompile(`^-?\d+\.\d{6}$`)
	shownFlags    = regexp.MustCompile(`^\w+=o(n|ff)(,\w+=o(n|ff))+$`)
	sizedNumber   = regexp.MustCompile(`^(?i)(-?\d+)([KMGTPE])$`)
)

// shownLike spells a value from my.cnf as SHOW VARIABLES would. example is a value that the server has shown for the
// same variable, and reveals its type. For example, "1" becomes "ON" for a boolean, and "4M" becomes "4194304" for an
// integer.
func shownLike(example, value string) string {
	switch {
	case example == "ON" || example == "OFF":
		switch strings.ToUpper(value) {
		case "ON", "TRUE", "1":
			return "ON"
		case "OFF", "FALSE", "0":
			return "OFF"
		}
	case shownFraction.MatchString(example):
		if number, err := strconv.ParseFloat(value, 64); err == nil {
			return strconv.FormatFloat(number, 'f', 6, 64)
		}
	case shownFlags.MatchString(example):
		// mysqld's help omits the flags after the last one that is on, so those are filled in as off.
		flags := strings.Split(strings.ReplaceAll(example, "=on", "=off"), ",")
		copy(flags, strings.FieldsFunc(value, func(r rune) bool { return r == ',' }))
		return strings.Join(flags, ",")
	case shownInteger.MatchString(example):
		if match := sizedNumber.FindStringSubmatch(value); match != nil {
			number, _ := new(big.Int).SetString(match[1], 10) // the pattern admits only digits
			return number.Lsh(number, uint(10*strings.Index(" KMGTPE", strings.ToUpper(match[2])))).String()
		}
	}
	return value
}

// integer parses an integer, and returns zero for any other text. Zero is also how mysqld's help shows a size that has
// not been chosen yet.
func integer(text string) int64 {
	number, _ := strconv.ParseInt(text, 10, 64)
	return number
}
