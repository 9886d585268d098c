// Package booking makes, moves and cancels bookings.
package booking

import (
	"errors"
	"fmt"
	"time"

	"skerrowsound.example/crossings/deck"
	"skerrowsound.example/crossings/ferry"
	"skerrowsound.example/crossings/tariff"
)

var (
	ErrPartySize   = errors.New("booking: party size out of range")
	ErrUnescorted  = errors.New("booking: nobody in the party is old enough")
	ErrNotOnSale   = errors.New("booking: sailing is not on sale")
	ErrDeparted    = errors.New("booking: sailing has left")
	ErrWrongTarget = errors.New("booking: cannot move to that sailing")
)

const (
	maxParty   = 9
	salesClose = time.Hour
)

// Service is the entry point for the website and the call centre.
type Service struct {
	Store    ferry.Store
	Payments ferry.Payments
	Clock    ferry.Clock
}

// CheckParty validates the make-up of a party travelling on the given day.
func CheckParty(p ferry.Party, day time.Time) error {
	if n := len(p.Passengers); n < 1 || n > maxParty {
		return ErrPartySize
	}
	needed := 16
	if p.Vehicle != nil {
		needed = 17
	}
	for _, person := range p.Passengers {
		if person.AgeOn(day) >= needed {
			return nil
		}
	}
	return ErrUnescorted
}

// Book sells a crossing.
func (s *Service) Book(accountID, sailingID string, party ferry.Party, ticket ferry.Ticket) (ferry.Booking, error) {
	sailing, err := s.Store.Sailing(sailingID)
	if err != nil {
		return ferry.Booking{}, err
	}
	if err := s.available(sailing, party); err != nil {
		return ferry.Booking{}, err
	}
	b := ferry.Booking{
		Party:     party,
		Ref:       s.Store.NewRef(),
		AccountID: accountID,
		SailingID: sailing.ID,
		Ticket:    ticket,
		Status:    ferry.Confirmed,
		Fare:      tariff.Quote(sailing, party, ticket),
	}
	if err := s.Payments.Charge(accountID, b.Fare); err != nil {
		return ferry.Booking{}, fmt.Errorf("booking: payment: %w", err)
	}
	return b, s.Store.SaveBooking(b)
}

// Move transfers a booking to another sailing.
func (s *Service) Move(actor ferry.Actor, ref, sailingID string) (ferry.Booking, error) {
	b, current, err := s.open(actor, ref)
	if err != nil {
		return ferry.Booking{}, err
	}
	target, err := s.Store.Sailing(sailingID)
	if err != nil {
		return ferry.Booking{}, err
	}
	if target.ID == current.ID || target.Route != current.Route || target.From != current.From {
		return ferry.Booking{}, ErrWrongTarget
	}
	if err := s.available(target, b.Party); err != nil {
		return ferry.Booking{}, err
	}

	fare := tariff.Quote(target, b.Party, b.Ticket)
	topUp := max(fare-b.Fare, 0)
	fee := tariff.MoveFee(b.Ticket, b.Moves)
	if due := topUp + fee; due > 0 {
		if err := s.Payments.Charge(b.AccountID, due); err != nil {
			return ferry.Booking{}, fmt.Errorf("booking: payment: %w", err)
		}
	}
	b.SailingID = target.ID
	b.Fare += topUp
	b.Fees += fee
	b.Moves++
	return b, s.Store.SaveBooking(b)
}

// Cancel gives up a booking and returns the amount refunded.
func (s *Service) Cancel(actor ferry.Actor, ref string) (ferry.Pence, error) {
	b, sailing, err := s.open(actor, ref)
	if err != nil {
		return 0, err
	}
	amount := tariff.Refund(b.Ticket, b.Fare, sailing.Departs.Sub(s.Clock.Now()))
	if amount > 0 {
		if err := s.Payments.Refund(b.AccountID, amount); err != nil {
			return 0, fmt.Errorf("booking: refund: %w", err)
		}
	}
	b.Status = ferry.Cancelled
	return amount, s.Store.SaveBooking(b)
}

func (s *Service) available(sailing ferry.Sailing, party ferry.Party) error {
	if sailing.Cancelled || sailing.Departs.Sub(s.Clock.Now()) < salesClose {
		return ErrNotOnSale
	}
	if err := CheckParty(party, sailing.Departs); err != nil {
		return err
	}
	manifest, err := s.Store.Manifest(sailing.ID)
	if err != nil {
		return err
	}
	return deck.Admit(sailing, manifest, party)
}

// open loads a booking that the actor is about to change.
func (s *Service) open(actor ferry.Actor, ref string) (ferry.Booking, ferry.Sailing, error) {
	b, err := s.Store.Booking(ref)
	if err != nil {
		return b, ferry.Sailing{}, err
	}
	if actor.ID != b.AccountID && actor.Role != ferry.CallCentre {
		return b, ferry.Sailing{}, ferry.ErrForbidden
	}
	sailing, err := s.Store.Sailing(b.SailingID)
	switch {
	case err != nil:
		return b, sailing, err
	case b.Status != ferry.Confirmed || sailing.Cancelled:
		return b, sailing, ferry.ErrStatus
	case !s.Clock.Now().Before(sailing.Departs):
		return b, sailing, ErrDeparted
	}
	return b, sailing, nil
}
