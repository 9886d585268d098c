package members

const (
	cancellationPercent       = 10
	minCancellationFee  Cents = 200
	maxCancellationFee  Cents = 1500
)

var discountPercent = map[Concession]Cents{Student: 25, Senior: 40}

// PassPrice is what a rider pays for a pass with the given list price.
func PassPrice(list Cents, c Concession) Cents {
	return list - list*discountPercent[c]/100
}

// CancellationFee is kept from the unused value of a pass that ends early.
func CancellationFee(unused Cents, corporate bool) Cents {
	fee := min(max(unused*cancellationPercent/100, minCancellationFee), maxCancellationFee)
	if corporate {
		fee /= 2
	}
	return fee
}
