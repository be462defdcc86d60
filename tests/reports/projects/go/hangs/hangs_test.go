package hangs

import (
	"testing"
	"time"
)

func TestHangs(t *testing.T) { time.Sleep(time.Minute) }
