package durations

import (
	"regexp"
	"strconv"
)

var (
	form  = regexp.MustCompile(`^(\d+)([smh])$`)
	units = map[string]int{"s": 1, "m": 60, "h": 3600}
)

// Seconds reads a duration such as 45m.
func Seconds(text string) (int, bool) {
	parts := form.FindStringSubmatch(text)
	if parts == nil {
		return 0, false
	}
	count, err := strconv.Atoi(parts[1])
	return count * units[parts[2]], err == nil
}
