package timed

import "testing"

func TestOne(t *testing.T) {}

func BenchmarkNothing(b *testing.B) {
	for i := 0; i < b.N; i++ {
	}
}
