package tariff

import (
	"testing"
	"time"

	"skerrowsound.example/crossings/ferry"
	"skerrowsound.example/crossings/internal/ferrytest"
)

func TestProofPartOfAHalfMetreIsCharged(t *testing.T) {
	if got := LengthFare(ferry.Inner, 510); got != 3600 {
		t.Errorf("got %v, want 3600", got)
	}
}

func TestProofSaverRefundAtFortyEightHours(t *testing.T) {
	if got := Refund(ferry.Saver, 5000, 48*time.Hour); got != 2000 {
		t.Errorf("got %v, want 2000", got)
	}
}

func TestProofMoveFeeIsSevenFifty(t *testing.T) {
	if got := MoveFee(ferry.Saver, 1); got != 750 {
		t.Errorf("got %v, want 750", got)
	}
}

func TestProofOneCompanionPerCard(t *testing.T) {
	s := ferrytest.Sailing("s1", ferrytest.At(time.June, 10, 12))
	holder, friend := ferrytest.Adult(), ferrytest.Adult()
	holder.AccessCard, friend.Companion = true, true
	if got := PeopleFare(s, []ferry.Passenger{holder, friend, friend}); got != 1680 {
		t.Errorf("got %v, want 1680", got)
	}
}
