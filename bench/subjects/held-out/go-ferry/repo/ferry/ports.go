package ferry

import "time"

// Store persists sailings and bookings. Look-ups that miss return ErrNotFound.
type Store interface {
	Sailing(id string) (Sailing, error)
	SaveSailing(s Sailing) error
	NewRef() string
	Booking(ref string) (Booking, error)
	// Manifest lists a sailing's bookings in every status, oldest first.
	Manifest(sailingID string) ([]Booking, error)
	SaveBooking(b Booking) error
}

// Payments moves money to and from the card held on an account.
type Payments interface {
	Charge(accountID string, amount Pence) error
	Refund(accountID string, amount Pence) error
}

// Clock tells port time.
type Clock interface {
	Now() time.Time
}
