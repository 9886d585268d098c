// Package fleet describes the bikes.
package fleet

// Model is a kind of bike.
type Model string

const (
	Classic  Model = "classic"
	Electric Model = "electric"
	Cargo    Model = "cargo"
)

const minBatteryPercent = 15

// Bike is the last known state of one bike.
type Bike struct {
	ID             string
	Model          Model
	BatteryPercent int
}

// Offered reports whether the app shows the bike.
func Offered(b Bike) bool {
	return b.Model != Electric || b.BatteryPercent >= minBatteryPercent
}
