// Package deck works out what a sailing can still take.
package deck

import (
	"errors"

	"skerrowsound.example/crossings/ferry"
)

var (
	ErrNoSeats   = errors.New("deck: passenger certificate reached")
	ErrNoLane    = errors.New("deck: no room on the vehicle deck")
	ErrHazardous = errors.New("deck: hazardous load cannot be carried")
)

const (
	gapCM        = 40
	motorcycleCM = 150
	maxHazardous = 2
)

// Load is the space taken on a sailing.
type Load struct {
	Seats, LaneCM, TallCM, Hazardous int
}

// Footprint is the lane length a vehicle takes up.
func Footprint(v ferry.Vehicle) int {
	if v.Motorcycle {
		return motorcycleCM
	}
	return v.OverallCM() + gapCM
}

func (l *Load) add(p ferry.Party) {
	l.Seats += len(p.Passengers)
	v := p.Vehicle
	if v == nil {
		return
	}
	l.LaneCM += Footprint(*v)
	if v.Tall() {
		l.TallCM += Footprint(*v)
	}
	if v.Hazardous {
		l.Hazardous++
	}
}

// Loaded totals a manifest.
func Loaded(manifest []ferry.Booking) Load {
	var l Load
	for _, b := range manifest {
		if b.Live() {
			l.add(b.Party)
		}
	}
	return l
}

// Admit returns nil if the party can be added to the sailing.
func Admit(s ferry.Sailing, manifest []ferry.Booking, party ferry.Party) error {
	l := Loaded(manifest)
	l.add(party)
	if l.Seats > s.Seats {
		return ErrNoSeats
	}
	v := party.Vehicle
	if v == nil {
		return nil
	}
	if v.Hazardous && (!s.OpenDeck || l.Hazardous > maxHazardous) {
		return ErrHazardous
	}
	if l.LaneCM > s.LaneCM || v.Tall() && l.TallCM > s.TallCM {
		return ErrNoLane
	}
	return nil
}
