package booking

import (
	"errors"
	"testing"
	"time"

	"skerrowsound.example/crossings/ferry"
	"skerrowsound.example/crossings/internal/ferrytest"
)

func booked(t *testing.T) (*ferrytest.World, *Service, ferry.Booking) {
	t.Helper()
	w := ferrytest.New(
		ferrytest.Sailing("wed", ferrytest.At(time.June, 10, 12)),
		ferrytest.Sailing("thu", ferrytest.At(time.June, 11, 12)),
		ferrytest.Sailing("sat", ferrytest.At(time.June, 13, 12)),
	)
	svc := &Service{Store: w, Payments: w, Clock: w}
	b, err := svc.Book("a1", "wed", ferrytest.Motorist(), ferry.Saver)
	if err != nil {
		t.Fatal(err)
	}
	return w, svc, b
}

func TestBookChargesTheFare(t *testing.T) {
	w, _, _ := booked(t)
	if got := w.Charged["a1"]; got != 4040 {
		t.Errorf("got %v, want 4040", got)
	}
}

func TestDeclinedCardBooksNothing(t *testing.T) {
	w, svc, _ := booked(t)
	w.Decline = true
	if _, err := svc.Book("a2", "wed", ferrytest.Motorist(), ferry.Saver); err == nil {
		t.Fatal("want an error")
	}
	if got := len(w.Bookings); got != 1 {
		t.Errorf("got %v, want 1", got)
	}
}

func TestMoveToPeakCollectsTheDifference(t *testing.T) {
	w, svc, b := booked(t)
	if _, err := svc.Move(ferry.Actor{ID: "a1"}, b.Ref, "sat"); err != nil {
		t.Fatal(err)
	}
	if got := w.Charged["a1"]; got != 4680 {
		t.Errorf("got %v, want 4680", got)
	}
}

func TestEarlyCancellation(t *testing.T) {
	w, svc, b := booked(t)
	if _, err := svc.Cancel(ferry.Actor{ID: "a1"}, b.Ref); err != nil {
		t.Fatal(err)
	}
	if got := w.Refunded["a1"]; got != 3030 {
		t.Errorf("got %v, want 3030", got)
	}
}

func TestStrangerCannotCancel(t *testing.T) {
	_, svc, b := booked(t)
	if _, err := svc.Cancel(ferry.Actor{ID: "a2"}, b.Ref); !errors.Is(err, ferry.ErrForbidden) {
		t.Errorf("got %v, want ferry.ErrForbidden", err)
	}
}
