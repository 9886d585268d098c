// Package ridebook keeps the balance of a commuter's prepaid foot crossings.
package ridebook

import (
	"errors"
	"time"

	"skerrowsound.example/crossings/ferry"
	"skerrowsound.example/crossings/tariff"
)

var (
	ErrEmpty   = errors.New("ridebook: no rides left")
	ErrExpired = errors.New("ridebook: expired")
	ErrRoute   = errors.New("ridebook: sold for another route")
	ErrRepeat  = errors.New("ridebook: already used on this sailing")
)

const (
	rides     = 10
	paidRides = 8
	validDays = 180
	adultAge  = 30
)

// Price is the cost of a book.
func Price(route ferry.Route) ferry.Pence {
	return tariff.PassengerFare(route, adultAge) * paidRides
}

// Book is one customer's ten-ride book.
type Book struct {
	route   ferry.Route
	left    int
	expires time.Time
	used    map[string]bool
}

// New issues a book.
func New(route ferry.Route, bought time.Time) *Book {
	y, m, d := bought.Date()
	return &Book{
		route:   route,
		left:    rides,
		expires: time.Date(y, m, d+validDays+1, 0, 0, 0, 0, bought.Location()),
		used:    map[string]bool{},
	}
}

// Left is the number of unspent rides.
func (b *Book) Left() int { return b.left }

// Use spends a ride on a sailing.
func (b *Book) Use(s ferry.Sailing) error {
	switch {
	case s.Cancelled:
		return ferry.ErrStatus
	case s.Route != b.route:
		return ErrRoute
	case !s.Departs.Before(b.expires):
		return ErrExpired
	case b.used[s.ID]:
		return ErrRepeat
	case b.left == 0:
		return ErrEmpty
	}
	b.used[s.ID] = true
	b.left--
	return nil
}

// Reinstate handles a sailing-cancelled event and reports whether a ride went back on the book.
func (b *Book) Reinstate(sailingID string) bool {
	if !b.used[sailingID] {
		return false
	}
	delete(b.used, sailingID)
	b.left++
	return true
}
