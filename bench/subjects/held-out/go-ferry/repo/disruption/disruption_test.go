package disruption

import (
	"testing"
	"time"

	"skerrowsound.example/crossings/ferry"
	"skerrowsound.example/crossings/internal/ferrytest"
)

func TestWeatherEarnsNothing(t *testing.T) {
	if got := Compensation(ferry.Inner, 8000, 5*time.Hour, Weather); got != 0 {
		t.Errorf("got %v, want 0", got)
	}
}

func TestCancelledSailingIsRefunded(t *testing.T) {
	s := ferrytest.Sailing("s1", ferrytest.At(time.June, 10, 12))
	w := ferrytest.New(s)
	w.Bookings = []ferry.Booking{{Ref: "r1", AccountID: "a1", SailingID: "s1", Status: ferry.Confirmed, Fare: 4000}}
	c := Control{Store: w, Payments: w}
	duty := ferry.Actor{Role: ferry.DutyController}
	if err := c.CancelSailing(duty, "s1"); err != nil {
		t.Fatal(err)
	}
	if got := w.Refunded["a1"]; got != 4000 {
		t.Errorf("got %v, want 4000", got)
	}
}

func TestLateArrivalIsCompensated(t *testing.T) {
	s := ferrytest.Sailing("s1", ferrytest.At(time.June, 10, 12))
	w := ferrytest.New(s)
	w.Bookings = []ferry.Booking{{Ref: "r1", AccountID: "a1", SailingID: "s1", Status: ferry.CheckedIn, Fare: 4000}}
	c := Control{Store: w, Payments: w}
	duty := ferry.Actor{Role: ferry.DutyController}
	if err := c.RecordArrival(duty, "s1", s.Arrives.Add(90*time.Minute), Technical); err != nil {
		t.Fatal(err)
	}
	if got := w.Refunded["a1"]; got != 1000 {
		t.Errorf("got %v, want 1000", got)
	}
}
