package tariff

import (
	"time"

	"skerrowsound.example/crossings/ferry"
)

const moveFee ferry.Pence = 750

// MoveFee is the fee for moving a booking that has been moved `earlier` times already.
func MoveFee(ticket ferry.Ticket, earlier int) ferry.Pence {
	if ticket == ferry.Flex || earlier == 0 {
		return 0
	}
	return moveFee
}

// Refund is what a customer gets back on cancelling with the given notice.
func Refund(ticket ferry.Ticket, fare ferry.Pence, notice time.Duration) ferry.Pence {
	if ticket == ferry.Flex {
		if notice >= 2*time.Hour {
			return fare
		}
		return fare.Percent(50)
	}
	switch {
	case notice >= 14*24*time.Hour:
		return fare.Percent(75)
	case notice >= 48*time.Hour:
		return fare.Percent(40)
	}
	return 0
}
