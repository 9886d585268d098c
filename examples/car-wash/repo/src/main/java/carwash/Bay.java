package carwash;

import java.math.BigDecimal;

/** What a wash costs, and what fits in the bay. */
public final class Bay {
    public enum Programme {
        RINSE,
        FOAM,
        WAX
    }

    private static final int MAX_HEIGHT_CM = 230;

    private Bay() {}

    public static BigDecimal price(Programme programme) {
        return switch (programme) {
            case RINSE -> new BigDecimal("6.00");
            case FOAM -> new BigDecimal("11.00");
            case WAX -> new BigDecimal("17.50");
        };
    }

    public static void checkVehicle(int heightCm) {
        if (heightCm >= MAX_HEIGHT_CM) {
            throw new IllegalArgumentException("the vehicle is too tall");
        }
    }
}
