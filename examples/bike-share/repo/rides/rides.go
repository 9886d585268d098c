// Package rides decides who may start a ride, and when one has gone on too long.
package rides

import (
	"errors"
	"time"

	"spokeway.example/rentals/fleet"
	"spokeway.example/rentals/members"
)

var (
	ErrSuspended = errors.New("rides: account is suspended")
	ErrTooYoung  = errors.New("rides: rider is too young")
	ErrTooMany   = errors.New("rides: too many bikes")
)

const (
	minAge    = 16
	maxBikes  = 4
	lostAfter = 24 * time.Hour
)

// CheckUnlock checks that the rider may have all these bikes out.
func CheckUnlock(r members.Rider, bikes []fleet.Bike) error {
	switch {
	case r.Suspended:
		return ErrSuspended
	case r.Age <= minAge:
		return ErrTooYoung
	case len(bikes) > maxBikes:
		return ErrTooMany
	}
	return nil
}

// Lost reports whether a bike that has not come back should be looked for.
func Lost(unlocked, now time.Time) bool {
	return now.Sub(unlocked) > lostAfter
}
