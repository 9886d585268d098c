// Package ferrytest has in-memory adapters and sample data for tests.
package ferrytest

import (
	"errors"
	"fmt"
	"time"

	"skerrowsound.example/crossings/ferry"
)

// World implements ferry.Store, ferry.Payments and ferry.Clock.
type World struct {
	Time     time.Time
	Sailings map[string]ferry.Sailing
	Bookings []ferry.Booking
	Charged  map[string]ferry.Pence
	Refunded map[string]ferry.Pence
	Decline  bool
	refs     int
}

// New returns a world on 1 May 2026 with the given timetable.
func New(sailings ...ferry.Sailing) *World {
	w := &World{
		Time:     At(time.May, 1, 9),
		Sailings: map[string]ferry.Sailing{},
		Charged:  map[string]ferry.Pence{},
		Refunded: map[string]ferry.Pence{},
	}
	for _, s := range sailings {
		w.Sailings[s.ID] = s
	}
	return w
}

// At is a time in 2026.
func At(m time.Month, day, hour int) time.Time {
	return time.Date(2026, m, day, hour, 0, 0, 0, time.UTC)
}

// Sailing is an empty Inner route sailing from ARD.
func Sailing(id string, departs time.Time) ferry.Sailing {
	return ferry.Sailing{ID: id, From: "ARD", Departs: departs, Arrives: departs.Add(time.Hour), Seats: 100, LaneCM: 10000, TallCM: 4000}
}

// Adult is a passenger on the full fare.
func Adult() ferry.Passenger {
	return ferry.Passenger{Born: time.Date(1985, 3, 9, 0, 0, 0, 0, time.UTC)}
}

// Motorist is one adult in a small car.
func Motorist() ferry.Party {
	return ferry.Party{Passengers: []ferry.Passenger{Adult()}, Vehicle: &ferry.Vehicle{LengthCM: 420, HeightCM: 150}}
}

func (w *World) Now() time.Time { return w.Time }

func (w *World) Sailing(id string) (ferry.Sailing, error) {
	s, ok := w.Sailings[id]
	if !ok {
		return s, ferry.ErrNotFound
	}
	return s, nil
}

func (w *World) SaveSailing(s ferry.Sailing) error {
	w.Sailings[s.ID] = s
	return nil
}

func (w *World) NewRef() string {
	w.refs++
	return fmt.Sprintf("SK%04d", w.refs)
}

func (w *World) Booking(ref string) (ferry.Booking, error) {
	for _, b := range w.Bookings {
		if b.Ref == ref {
			return b, nil
		}
	}
	return ferry.Booking{}, ferry.ErrNotFound
}

func (w *World) Manifest(sailingID string) ([]ferry.Booking, error) {
	var out []ferry.Booking
	for _, b := range w.Bookings {
		if b.SailingID == sailingID {
			out = append(out, b)
		}
	}
	return out, nil
}

func (w *World) SaveBooking(b ferry.Booking) error {
	for i := range w.Bookings {
		if w.Bookings[i].Ref == b.Ref {
			w.Bookings[i] = b
			return nil
		}
	}
	w.Bookings = append(w.Bookings, b)
	return nil
}

func (w *World) Charge(accountID string, amount ferry.Pence) error {
	if w.Decline {
		return errors.New("card declined")
	}
	w.Charged[accountID] += amount
	return nil
}

func (w *World) Refund(accountID string, amount ferry.Pence) error {
	w.Refunded[accountID] += amount
	return nil
}
