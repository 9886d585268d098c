// Package ferry holds the types that the other packages share.
package ferry

import (
	"errors"
	"time"
)

var (
	ErrNotFound  = errors.New("ferry: not found")
	ErrForbidden = errors.New("ferry: not permitted")
	ErrStatus    = errors.New("ferry: not possible in this status")
)

// Pence is an amount of sterling.
type Pence int64

// Percent returns n percent of p to the nearest penny.
func (p Pence) Percent(n int) Pence { return (p*Pence(n) + 50) / 100 }

// Route selects a column of the tariff.
type Route int

const (
	Inner Route = iota
	Outer
)

// Sailing is one timetabled departure.
type Sailing struct {
	ID        string
	Route     Route
	From      string // port code
	Departs   time.Time
	Arrives   time.Time
	Seats     int
	LaneCM    int // the whole vehicle deck
	TallCM    int // the part of LaneCM that is clear of the mezzanine
	OpenDeck  bool
	Cancelled bool
}

// Passenger is one traveller.
type Passenger struct {
	Born       time.Time
	AccessCard bool
	Companion  bool
}

// AgeOn is the passenger's age in completed years.
func (p Passenger) AgeOn(day time.Time) int {
	age := day.Year() - p.Born.Year()
	if day.Month() < p.Born.Month() || day.Month() == p.Born.Month() && day.Day() < p.Born.Day() {
		age--
	}
	return age
}

// Vehicle is whatever is driven on board.
type Vehicle struct {
	Motorcycle bool
	LengthCM   int
	TrailerCM  int
	HeightCM   int
	Hazardous  bool
}

// OverallCM is the length from front bumper to the end of any trailer.
func (v Vehicle) OverallCM() int { return v.LengthCM + v.TrailerCM }

// Tall reports whether the vehicle is too high for the mezzanine lanes.
func (v Vehicle) Tall() bool { return v.HeightCM > 220 }

// Party is who and what is travelling.
type Party struct {
	Passengers []Passenger
	Vehicle    *Vehicle // nil on foot
	Islander   bool
	Assistance bool
}

// Ticket is the fare type.
type Ticket int

const (
	Saver Ticket = iota
	Flex
)

// Status is where a booking stands.
type Status string

const (
	Confirmed Status = "confirmed"
	CheckedIn Status = "checked-in"
	Cancelled Status = "cancelled"
)

// Booking is one party on one sailing.
type Booking struct {
	Party
	Ref         string
	AccountID   string
	SailingID   string
	Ticket      Ticket
	Status      Status
	Fare        Pence // paid for the crossing itself
	Fees        Pence // paid for moves
	Moves       int
	Compensated bool
}

// Live reports whether the booking still holds its space.
func (b Booking) Live() bool { return b.Status != Cancelled }

// Role is what an actor does.
type Role int

const (
	Customer Role = iota
	CallCentre
	BoothClerk
	PortSupervisor
	DutyController
)

// Actor is the signed-in caller. Port is set for shore staff only.
type Actor struct {
	ID   string
	Role Role
	Port string
}
