package members

import "testing"

func TestCancellationFee(t *testing.T) {
	if got := CancellationFee(8000, true); got != 400 {
		t.Errorf("CancellationFee(8000, true) = %d, want 400", got)
	}
}
