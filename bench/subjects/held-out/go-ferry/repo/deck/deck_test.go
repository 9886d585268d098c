package deck

import (
	"errors"
	"testing"
	"time"

	"skerrowsound.example/crossings/ferry"
	"skerrowsound.example/crossings/internal/ferrytest"
)

func TestFullDeck(t *testing.T) {
	s := ferrytest.Sailing("s1", ferrytest.At(time.June, 10, 12))
	s.LaneCM = 800
	manifest := []ferry.Booking{{Party: ferrytest.Motorist(), Status: ferry.Confirmed}}
	if err := Admit(s, manifest, ferrytest.Motorist()); !errors.Is(err, ErrNoLane) {
		t.Errorf("got %v, want ErrNoLane", err)
	}
}

func TestCancelledBookingsTakeNoSpace(t *testing.T) {
	manifest := []ferry.Booking{{Party: ferrytest.Motorist(), Status: ferry.Cancelled}}
	if got := Loaded(manifest).LaneCM; got != 0 {
		t.Errorf("got %v, want 0", got)
	}
}

func TestHazardousNeedsOpenDeck(t *testing.T) {
	s := ferrytest.Sailing("s1", ferrytest.At(time.June, 10, 12))
	p := ferrytest.Motorist()
	p.Vehicle.Hazardous = true
	if err := Admit(s, nil, p); !errors.Is(err, ErrHazardous) {
		t.Errorf("got %v, want ErrHazardous", err)
	}
}
