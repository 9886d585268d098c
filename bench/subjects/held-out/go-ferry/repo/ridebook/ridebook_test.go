package ridebook

import (
	"errors"
	"testing"
	"time"

	"skerrowsound.example/crossings/ferry"
	"skerrowsound.example/crossings/internal/ferrytest"
)

func TestPrice(t *testing.T) {
	if got := Price(ferry.Inner); got != 6720 {
		t.Errorf("got %v, want 6720", got)
	}
}

func TestOneRidePerSailing(t *testing.T) {
	s := ferrytest.Sailing("s1", ferrytest.At(time.June, 10, 12))
	b := New(ferry.Inner, ferrytest.At(time.May, 1, 9))
	if err := b.Use(s); err != nil {
		t.Fatal(err)
	}
	if err := b.Use(s); !errors.Is(err, ErrRepeat) {
		t.Errorf("got %v, want ErrRepeat", err)
	}
	if got := b.Left(); got != 9 {
		t.Errorf("got %v, want 9", got)
	}
}

func TestReinstate(t *testing.T) {
	s := ferrytest.Sailing("s1", ferrytest.At(time.June, 10, 12))
	b := New(ferry.Inner, ferrytest.At(time.May, 1, 9))
	if err := b.Use(s); err != nil {
		t.Fatal(err)
	}
	b.Reinstate(s.ID)
	if got := b.Left(); got != 10 {
		t.Errorf("got %v, want 10", got)
	}
}
