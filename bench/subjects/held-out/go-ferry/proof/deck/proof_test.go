package deck

import (
	"errors"
	"testing"
	"time"

	"skerrowsound.example/crossings/ferry"
	"skerrowsound.example/crossings/internal/ferrytest"
)

func TestProofTrailerCountsInTheTallLanes(t *testing.T) {
	s := ferrytest.Sailing("s1", ferrytest.At(time.June, 10, 12))
	s.TallCM = 800
	p := ferrytest.Motorist()
	p.Vehicle = &ferry.Vehicle{LengthCM: 500, TrailerCM: 600, HeightCM: 260}
	if err := Admit(s, nil, p); !errors.Is(err, ErrNoLane) {
		t.Errorf("got %v, want ErrNoLane", err)
	}
}
