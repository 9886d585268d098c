// Package members holds riders and their passes.
package members

// Cents is an amount of money.
type Cents int64

// Pass is a rider's subscription.
type Pass int

const (
	NoPass Pass = iota
	Monthly
	Annual
)

// Concession is the reason for a reduced price.
type Concession int

const (
	FullPrice Concession = iota
	Student
	Senior
)

// Rider is a person with an account.
type Rider struct {
	ID        string
	Age       int
	Suspended bool
	Pass      Pass
}
