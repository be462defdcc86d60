package mixed

import "testing"

func TestPasses(t *testing.T) {}

func TestFails(t *testing.T) { t.Error("\x1b[31m5 € < 6 €\x1b[0m") }

func TestSkips(t *testing.T) { t.Skip("not yet") }

func TestTable(t *testing.T) {
	t.Run("small", func(t *testing.T) { t.Parallel() })
	t.Run("very large", func(t *testing.T) {
		t.Parallel()
		t.Error("wrong total")
	})
}
