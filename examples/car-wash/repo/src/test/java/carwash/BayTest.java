package carwash;

import static org.junit.Assert.assertThrows;

import org.junit.Test;

public class BayTest {
    @Test
    public void refusesALorry() {
        assertThrows(IllegalArgumentException.class, () -> Bay.checkVehicle(400));
    }
}
