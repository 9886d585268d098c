// Package pricing works out what a ride costs.
package pricing

import (
	"time"

	"spokeway.example/rentals/fleet"
	"spokeway.example/rentals/members"
)

const (
	nightStartHour = 22
	nightEndHour   = 5

	recoveryFee members.Cents = 400
)

var unlockFees = map[fleet.Model]members.Cents{
	fleet.Classic:  100,
	fleet.Electric: 200,
	fleet.Cargo:    350,
}

// UnlockFee is charged once, at the start of a ride.
func UnlockFee(model fleet.Model) members.Cents {
	return unlockFees[model]
}

// Included is the riding time that a pass pays for.
func Included(pass members.Pass, model fleet.Model) time.Duration {
	switch {
	case pass == members.Annual:
		return 45 * time.Minute
	case model == fleet.Cargo:
		return 15 * time.Minute
	case pass == members.Monthly:
		return 30 * time.Minute
	default:
		return 0
	}
}

// RecoveryFee pays for the van that fetches a bike.
func RecoveryFee(offStation bool) members.Cents {
	if offStation {
		return recoveryFee
	}
	return 0
}

// Fare is the price of the time that no pass covers.
func Fare(start time.Time, billed time.Duration, dayRate, nightRate members.Cents) members.Cents {
	minutes := members.Cents((billed + time.Minute - 1) / time.Minute)
	if isNight(start) {
		return minutes * nightRate
	}
	return minutes * dayRate
}

func isNight(t time.Time) bool {
	return t.Hour() >= nightStartHour || t.Hour() < nightEndHour
}
