package quay

import (
	"errors"
	"testing"
	"time"

	"skerrowsound.example/crossings/ferry"
	"skerrowsound.example/crossings/internal/ferrytest"
)

func TestCheckInOnce(t *testing.T) {
	s := ferrytest.Sailing("s1", ferrytest.At(time.June, 10, 12))
	clerk := ferry.Actor{Role: ferry.BoothClerk, Port: "ARD"}
	w := ferrytest.New(s)
	w.Time = s.Departs.Add(-time.Hour)
	w.Bookings = []ferry.Booking{{Party: ferrytest.Motorist(), Ref: "r1", SailingID: "s1", Status: ferry.Confirmed}}
	d := Desk{Store: w, Clock: w}
	if err := d.CheckIn(clerk, "r1"); err != nil {
		t.Fatal(err)
	}
	if err := d.CheckIn(clerk, "r1"); !errors.Is(err, ferry.ErrStatus) {
		t.Errorf("got %v, want ferry.ErrStatus", err)
	}
}

func TestLateCarNeedsASupervisor(t *testing.T) {
	s := ferrytest.Sailing("s1", ferrytest.At(time.June, 10, 12))
	clerk := ferry.Actor{Role: ferry.BoothClerk, Port: "ARD"}
	now := s.Departs.Add(-10 * time.Minute)
	if err := MayCheckIn(clerk, s, ferrytest.Motorist(), now); !errors.Is(err, ErrClosed) {
		t.Errorf("got %v, want ErrClosed", err)
	}
	if err := MayCheckIn(ferry.Actor{Role: ferry.PortSupervisor, Port: "ARD"}, s, ferrytest.Motorist(), now); err != nil {
		t.Fatal(err)
	}
}
