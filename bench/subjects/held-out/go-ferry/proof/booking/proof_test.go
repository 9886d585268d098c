package booking

import (
	"testing"
	"time"

	"skerrowsound.example/crossings/ferry"
	"skerrowsound.example/crossings/internal/ferrytest"
)

func proofBooked(t *testing.T) (*ferrytest.World, *Service, ferry.Booking) {
	t.Helper()
	w := ferrytest.New(
		ferrytest.Sailing("wed", ferrytest.At(time.June, 10, 12)),
		ferrytest.Sailing("thu", ferrytest.At(time.June, 11, 12)),
		ferrytest.Sailing("sat", ferrytest.At(time.June, 13, 12)),
	)
	svc := &Service{Store: w, Payments: w, Clock: w}
	b, err := svc.Book("a1", "wed", ferrytest.Motorist(), ferry.Flex)
	if err != nil {
		t.Fatal(err)
	}
	return w, svc, b
}

func TestProofMoveChargesTheCustomerNotTheAgent(t *testing.T) {
	w, svc, b := proofBooked(t)
	if _, err := svc.Move(ferry.Actor{ID: "agent", Role: ferry.CallCentre}, b.Ref, "sat"); err != nil {
		t.Fatal(err)
	}
	if got := w.Charged["a1"]; got != 5382 {
		t.Errorf("got %v, want 5382", got)
	}
	if got := w.Charged["agent"]; got != 0 {
		t.Errorf("got %v, want 0", got)
	}
}

func TestProofFareAlreadyPaidIsNotChargedAgain(t *testing.T) {
	w, svc, b := proofBooked(t)
	for _, id := range []string{"sat", "thu", "sat"} {
		if _, err := svc.Move(ferry.Actor{ID: "a1"}, b.Ref, id); err != nil {
			t.Fatal(err)
		}
	}
	if got := w.Charged["a1"]; got != 5382 {
		t.Errorf("got %v, want 5382", got)
	}
}
