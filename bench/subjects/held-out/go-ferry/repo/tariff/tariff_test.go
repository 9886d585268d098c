package tariff

import (
	"testing"
	"time"

	"skerrowsound.example/crossings/ferry"
	"skerrowsound.example/crossings/internal/ferrytest"
)

func TestPassengerBands(t *testing.T) {
	if got := PassengerFare(ferry.Outer, 2); got != 0 {
		t.Errorf("got %v, want 0", got)
	}
	if got := PassengerFare(ferry.Outer, 9); got != 1200 {
		t.Errorf("got %v, want 1200", got)
	}
	if got := PassengerFare(ferry.Outer, 40); got != 2400 {
		t.Errorf("got %v, want 2400", got)
	}
	if got := PassengerFare(ferry.Outer, 70); got != 1800 {
		t.Errorf("got %v, want 1800", got)
	}
}

func TestLongVehicle(t *testing.T) {
	if got := LengthFare(ferry.Inner, 600); got != 4000 {
		t.Errorf("got %v, want 4000", got)
	}
}

func TestSummerSaturday(t *testing.T) {
	s := ferrytest.Sailing("s1", ferrytest.At(time.June, 13, 12))
	if got := Quote(s, ferrytest.Motorist(), ferry.Saver); got != 4680 {
		t.Errorf("got %v, want 4680", got)
	}
}

func TestCompanionTravelsFree(t *testing.T) {
	s := ferrytest.Sailing("s1", ferrytest.At(time.June, 10, 12))
	holder, friend := ferrytest.Adult(), ferrytest.Adult()
	holder.AccessCard, friend.Companion = true, true
	if got := PeopleFare(s, []ferry.Passenger{holder, friend}); got != 840 {
		t.Errorf("got %v, want 840", got)
	}
}

func TestRefunds(t *testing.T) {
	if got := Refund(ferry.Flex, 5000, 24*time.Hour); got != 5000 {
		t.Errorf("got %v, want 5000", got)
	}
	if got := Refund(ferry.Saver, 5000, 100*time.Hour); got != 2000 {
		t.Errorf("got %v, want 2000", got)
	}
	if got := Refund(ferry.Saver, 5000, 3*time.Hour); got != 0 {
		t.Errorf("got %v, want 0", got)
	}
}
