package flaky

import "testing"

var runs int

func TestFlaky(t *testing.T) {
	if runs++; runs == 1 {
		t.Error("first run")
	}
}
