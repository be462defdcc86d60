package good

import "testing"

func TestOne(t *testing.T) {}

func TestTwo(t *testing.T) { t.Log("--- FAIL: only text") }
