package exits

import (
	"os"
	"testing"
)

func TestPasses(t *testing.T) {}

func TestMain(m *testing.M) {
	m.Run()
	os.Exit(1)
}
