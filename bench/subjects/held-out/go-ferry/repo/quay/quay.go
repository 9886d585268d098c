// Package quay checks parties in at the port.
package quay

import (
	"errors"
	"fmt"
	"time"

	"skerrowsound.example/crossings/ferry"
)

var ErrClosed = errors.New("quay: check-in is not open")

const (
	opens    = 3 * time.Hour
	lastCall = 5 * time.Minute
)

// Cutoff is how long before departure check-in closes.
func Cutoff(vehicle, hazardous, assistance bool) time.Duration {
	switch {
	case hazardous:
		return 60 * time.Minute
	case assistance:
		return 45 * time.Minute
	case vehicle:
		return 30 * time.Minute
	}
	return 15 * time.Minute
}

// MayCheckIn reports whether the actor can check the party in at the given moment.
func MayCheckIn(actor ferry.Actor, s ferry.Sailing, p ferry.Party, now time.Time) error {
	clerk := actor.Role == ferry.BoothClerk
	supervisor := actor.Role == ferry.PortSupervisor
	if !(clerk || supervisor) || actor.Port != s.From {
		return ferry.ErrForbidden
	}
	hazardous := p.Vehicle != nil && p.Vehicle.Hazardous
	cutoff := Cutoff(p.Vehicle != nil, hazardous, p.Assistance)
	if supervisor && !hazardous {
		cutoff = lastCall
	}
	if left := s.Departs.Sub(now); left > opens || left < cutoff {
		return ErrClosed
	}
	return nil
}

// Desk is a check-in booth.
type Desk struct {
	Store ferry.Store
	Clock ferry.Clock
}

// CheckIn marks a party as present.
func (d *Desk) CheckIn(actor ferry.Actor, ref string) error {
	b, err := d.Store.Booking(ref)
	if err != nil {
		return err
	}
	s, err := d.Store.Sailing(b.SailingID)
	if err != nil {
		return err
	}
	if b.Status != ferry.Confirmed || s.Cancelled {
		return fmt.Errorf("%w: %s", ferry.ErrStatus, ref)
	}
	if err := MayCheckIn(actor, s, b.Party, d.Clock.Now()); err != nil {
		return err
	}
	b.Status = ferry.CheckedIn
	return d.Store.SaveBooking(b)
}
