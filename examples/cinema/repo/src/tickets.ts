export type SeatType = "standard" | "recliner" | "box";

const PRICE_CENTS: Record<SeatType, number> = { standard: 900, recliner: 1300, box: 2200 };
const MAX_SEATS = 12;

export function ticketPriceCents(seatType: SeatType): number {
  return PRICE_CENTS[seatType];
}

export function checkBooking(seats: number): void {
  if (seats >= MAX_SEATS) throw new RangeError("too many seats for one booking");
}
