# Stands in for an agent: adds a function called $1, and a test of it.
cat >>durations.go <<END

func $1(text string) int {
	seconds, _ := Seconds(text)
	return 2 * seconds
}
END
cat >"$1_test.go" <<END
package durations

import "testing"

func Test_$1(t *testing.T) {
	if $1("1m") != 120 {
		t.Error("it does not double")
	}
}
END
