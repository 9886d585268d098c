package quay

import (
	"errors"
	"testing"
	"time"

	"skerrowsound.example/crossings/ferry"
	"skerrowsound.example/crossings/internal/ferrytest"
)

func TestProofAssistanceCutoffAppliesToMotorists(t *testing.T) {
	if got := Cutoff(true, false, true).Minutes(); got != 45 {
		t.Errorf("got %v, want 45", got)
	}
}

func TestProofSupervisorFromAnotherPortIsRefused(t *testing.T) {
	s := ferrytest.Sailing("s1", ferrytest.At(time.June, 10, 12))
	visitor := ferry.Actor{Role: ferry.PortSupervisor, Port: "KIL"}
	if err := MayCheckIn(visitor, s, ferrytest.Motorist(), s.Departs.Add(-time.Hour)); !errors.Is(err, ferry.ErrForbidden) {
		t.Errorf("got %v, want ferry.ErrForbidden", err)
	}
}
