package pricing

import (
	"testing"
	"time"

	"spokeway.example/rentals/fleet"
	"spokeway.example/rentals/members"
)

func TestIncluded(t *testing.T) {
	if got := Included(members.Annual, fleet.Classic); got != 45*time.Minute {
		t.Errorf("Included(Annual, Classic) = %v, want 45m", got)
	}
}
