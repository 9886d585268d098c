// Package tariff prices crossings. Nothing here does I/O.
package tariff

import (
	"time"

	"skerrowsound.example/crossings/ferry"
)

type card struct {
	adult, motorcycle, vehicle, step, tall ferry.Pence
}

var cards = map[ferry.Route]card{
	ferry.Inner: {adult: 840, motorcycle: 1200, vehicle: 3200, step: 400, tall: 900},
	ferry.Outer: {adult: 2400, motorcycle: 3000, vehicle: 8800, step: 1100, tall: 2000},
}

const (
	includedCM = 500
	stepCM     = 50
)

// PassengerFare is the fare for one traveller of the given age.
func PassengerFare(route ferry.Route, age int) ferry.Pence {
	adult := cards[route].adult
	switch {
	case age < 5:
		return 0
	case age < 16:
		return adult.Percent(50)
	case age >= 66:
		return adult.Percent(75)
	}
	return adult
}

// LengthFare is the fare for a vehicle other than a motorcycle, before supplements.
func LengthFare(route ferry.Route, overallCM int) ferry.Pence {
	c := cards[route]
	over := max(overallCM-includedCM, 0)
	steps := (over + stepCM - 1) / stepCM
	return c.vehicle + c.step*ferry.Pence(steps)
}

// VehicleFare is the off-peak fare for a vehicle.
func VehicleFare(route ferry.Route, v ferry.Vehicle) ferry.Pence {
	if v.Motorcycle {
		return cards[route].motorcycle
	}
	fare := LengthFare(route, v.OverallCM())
	if v.Tall() {
		fare += cards[route].tall
	}
	return fare
}

// Peak reports whether a departure is in the summer peak.
func Peak(departs time.Time) bool {
	if departs.Month() < time.June || departs.Month() > time.August {
		return false
	}
	day := departs.Weekday()
	return day == time.Saturday || day == time.Friday && departs.Hour() >= 15
}

// PeopleFare totals the passenger fares of a party.
func PeopleFare(s ferry.Sailing, people []ferry.Passenger) ferry.Pence {
	passes := 0
	for _, p := range people {
		if p.AccessCard {
			passes++
		}
	}
	var total ferry.Pence
	for _, p := range people {
		if p.Companion && !p.AccessCard && passes > 0 {
			passes--
			continue
		}
		total += PassengerFare(s.Route, p.AgeOn(s.Departs))
	}
	return total
}

// Quote is the whole fare for a party on a sailing.
func Quote(s ferry.Sailing, party ferry.Party, ticket ferry.Ticket) ferry.Pence {
	total := PeopleFare(s, party.Passengers)
	if party.Vehicle != nil {
		fare := VehicleFare(s.Route, *party.Vehicle)
		if Peak(s.Departs) && !party.Islander {
			fare += fare.Percent(20)
		}
		total += fare
	}
	if party.Islander {
		total -= total.Percent(40)
	}
	if ticket == ferry.Flex {
		total += total.Percent(15)
	}
	return total
}
