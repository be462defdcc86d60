package durations

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestReads(t *testing.T) {
	for text, expected := range map[string]int{"0s": 0, "1s": 1, "90s": 90, "1m": 60, "45m": 2700, "1h": 3600, "24h": 86400, "007s": 7} {
		t.Run(text, func(t *testing.T) {
			found, _ := Seconds(text)
			if diff := cmp.Diff(expected, found); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestRefuses(t *testing.T) {
	for _, text := range []string{"", "5", "s", "-1s", "1.5h", "1 s", "1H", "1d", "1h30m", "soon", "s1", "1ms"} {
		t.Run(text, func(t *testing.T) {
			if _, ok := Seconds(text); ok {
				t.Error("it is read")
			}
		})
	}
}
