// Package disruption settles up with customers when a sailing is cancelled or late.
package disruption

import (
	"errors"
	"fmt"
	"time"

	"skerrowsound.example/crossings/ferry"
)

// Cause is the reason logged for a delay.
type Cause int

const (
	Technical Cause = iota
	Crewing
	Weather
	Rescue
)

const smallestPayout ferry.Pence = 300

// Compensation is what one booking is owed for a late arrival.
func Compensation(route ferry.Route, fare ferry.Pence, late time.Duration, cause Cause) ferry.Pence {
	if cause == Weather || cause == Rescue {
		return 0
	}
	threshold := time.Hour
	if route == ferry.Outer {
		threshold = 2 * time.Hour
	}
	var owed ferry.Pence
	switch {
	case late >= 2*threshold:
		owed = fare.Percent(50)
	case late >= threshold:
		owed = fare.Percent(25)
	}
	if owed < smallestPayout {
		return 0
	}
	return owed
}

// Control is the operations room's console.
type Control struct {
	Store    ferry.Store
	Payments ferry.Payments
}

// CancelSailing withdraws a sailing and refunds its bookings. It is safe to call again.
func (c *Control) CancelSailing(actor ferry.Actor, sailingID string) error {
	s, manifest, err := c.load(actor, sailingID)
	if err != nil {
		return err
	}
	s.Cancelled = true
	if err := c.Store.SaveSailing(s); err != nil {
		return err
	}
	var failures []error
	for _, b := range manifest {
		if !b.Live() {
			continue
		}
		if err := c.Payments.Refund(b.AccountID, b.Fare+b.Fees); err != nil {
			failures = append(failures, fmt.Errorf("disruption: refund %s: %w", b.Ref, err))
			continue
		}
		b.Status = ferry.Cancelled
		failures = append(failures, c.Store.SaveBooking(b))
	}
	return errors.Join(failures...)
}

// RecordArrival pays any compensation due on a sailing. It is safe to call again.
func (c *Control) RecordArrival(actor ferry.Actor, sailingID string, arrived time.Time, cause Cause) error {
	s, manifest, err := c.load(actor, sailingID)
	if err != nil {
		return err
	}
	if s.Cancelled {
		return ferry.ErrStatus
	}
	late := arrived.Sub(s.Arrives)
	var failures []error
	for _, b := range manifest {
		if b.Status != ferry.CheckedIn || b.Compensated {
			continue
		}
		owed := Compensation(s.Route, b.Fare, late, cause)
		if owed == 0 {
			continue
		}
		if err := c.Payments.Refund(b.AccountID, owed); err != nil {
			failures = append(failures, fmt.Errorf("disruption: compensate %s: %w", b.Ref, err))
			continue
		}
		b.Compensated = true
		failures = append(failures, c.Store.SaveBooking(b))
	}
	return errors.Join(failures...)
}

func (c *Control) load(actor ferry.Actor, sailingID string) (ferry.Sailing, []ferry.Booking, error) {
	if actor.Role != ferry.DutyController {
		return ferry.Sailing{}, nil, ferry.ErrForbidden
	}
	s, err := c.Store.Sailing(sailingID)
	if err != nil {
		return s, nil, err
	}
	manifest, err := c.Store.Manifest(sailingID)
	return s, manifest, err
}
