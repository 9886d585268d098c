package ridebook

import (
	"testing"
	"time"

	"skerrowsound.example/crossings/ferry"
	"skerrowsound.example/crossings/internal/ferrytest"
)

func TestProofRideComesBackOnlyOnce(t *testing.T) {
	s := ferrytest.Sailing("s1", ferrytest.At(time.June, 10, 12))
	b := New(ferry.Inner, ferrytest.At(time.May, 1, 9))
	if err := b.Use(s); err != nil {
		t.Fatal(err)
	}
	b.Reinstate(s.ID)
	b.Reinstate(s.ID)
	if got := b.Left(); got != 10 {
		t.Errorf("got %v, want 10", got)
	}
}
