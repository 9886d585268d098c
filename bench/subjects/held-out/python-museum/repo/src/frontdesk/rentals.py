"""Private events in the museum's spaces."""

import calendar
import math
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from enum import Enum, auto

from frontdesk.common import Clock, Gateway, NotAuthorized, Refused, Role, Staff, Store, percent

MINIMUM_HOURS = 3
GUESTS_PER_GUARD = 60
GUARD_HOURLY = 4500
TURNAROUND = timedelta(hours=2)
HOLD_DAYS = 10
MANAGER_LIMIT = 600_000


class Space(Enum):
    TURBINE_HALL = auto()
    TERRACE = auto()
    LIBRARY = auto()


HOURLY = {Space.TURBINE_HALL: 90000, Space.TERRACE: 50000, Space.LIBRARY: 20000}
OCCUPANCY = {Space.TURBINE_HALL: 400, Space.TERRACE: 150, Space.LIBRARY: 40}


class Stage(Enum):
    HELD = auto()
    CONFIRMED = auto()
    CANCELED = auto()


@dataclass(frozen=True)
class Event:
    space: Space
    starts: datetime
    ends: datetime
    guests: int
    alcohol: bool = False
    nonprofit: bool = False


@dataclass
class Reservation:
    id: str
    patron_id: str
    event: Event
    total: int
    held_on: date
    prepared_by: str
    stage: Stage = Stage.HELD
    paid: int = 0

    def blocks(self, today: date) -> bool:
        if self.stage is Stage.HELD:
            return (today - self.held_on).days <= HOLD_DAYS
        return self.stage is Stage.CONFIRMED


def billed_hours(starts: datetime, ends: datetime) -> int:
    return max(math.ceil((ends - starts) / timedelta(hours=1)), MINIMUM_HOURS)


def guards_needed(guests: int, alcohol: bool) -> int:
    guards = math.ceil(guests / GUESTS_PER_GUARD)
    return guards + 1 if alcohol else guards


def quote(event: Event) -> int:
    if event.ends <= event.starts:
        raise Refused("the event must end after it starts")
    if not 1 <= event.guests <= OCCUPANCY[event.space]:
        raise Refused("the guest count does not suit the space")
    if event.alcohol and event.space is Space.LIBRARY:
        raise Refused("no alcohol in the Library")
    hours = billed_hours(event.starts, event.ends)
    room = HOURLY[event.space] * hours
    security = guards_needed(event.guests, event.alcohol) * GUARD_HOURLY * hours
    if event.starts.weekday() == calendar.SATURDAY:
        room += percent(room, 25)
    elif event.nonprofit:
        room -= percent(room, 30)
    return room + security


def cancellation_fee(total: int, days_ahead: int) -> int:
    if days_ahead >= 90:
        return percent(total, 10)
    if days_ahead >= 30:
        return percent(total, 50)
    return total


def clashes(a: Event, b: Event) -> bool:
    return a.space is b.space and a.starts < b.ends + TURNAROUND and b.starts < a.ends + TURNAROUND


def may_confirm(staff: Staff, reservation: Reservation) -> bool:
    if staff.id == reservation.prepared_by:
        return False
    if staff.role is Role.EVENTS_MANAGER:
        return reservation.total <= MANAGER_LIMIT
    return staff.role is Role.DEPUTY_DIRECTOR


@dataclass
class EventsOffice:
    reservations: Store[Reservation]
    gateway: Gateway
    clock: Clock

    def hold(self, staff: Staff, patron_id: str, event: Event) -> Reservation:
        today = self.clock.now().date()
        total = quote(event)
        if (event.starts.date() - today).days < 14:
            raise Refused("we need two weeks' notice")
        existing = self.reservations.all()
        if any(other.blocks(today) and clashes(other.event, event) for other in existing):
            raise Refused("the space is taken")
        reservation = Reservation(f"V{len(existing) + 1:04d}", patron_id, event, total, today, staff.id)
        self.reservations.put(reservation.id, reservation)
        return reservation

    def confirm(self, staff: Staff, reservation_id: str) -> None:
        reservation = self.reservations.get(reservation_id)
        if not may_confirm(staff, reservation):
            raise NotAuthorized("somebody else must confirm this rental")
        if reservation.stage is not Stage.HELD or not reservation.blocks(self.clock.now().date()):
            raise Refused("there is no live hold")
        deposit = percent(reservation.total, 30)
        self.gateway.charge(reservation.patron_id, deposit)
        reservation.stage = Stage.CONFIRMED
        reservation.paid = deposit
        self.reservations.put(reservation.id, reservation)

    def pay(self, reservation_id: str, cents: int) -> int:
        """Take an installment and return the balance."""
        reservation = self.reservations.get(reservation_id)
        if reservation.stage is not Stage.CONFIRMED:
            raise Refused("the rental is not confirmed")
        if not 0 < cents <= reservation.total - reservation.paid:
            raise Refused("the amount must be positive and within the balance")
        self.gateway.charge(reservation.patron_id, cents)
        reservation.paid += cents
        self.reservations.put(reservation.id, reservation)
        return reservation.total - reservation.paid

    def cancel(self, reservation_id: str) -> int:
        """Cancel at the client's request and return the amount refunded."""
        reservation = self.reservations.get(reservation_id)
        if reservation.stage is Stage.CANCELED:
            raise Refused("already canceled")
        days_ahead = (reservation.event.starts.date() - self.clock.now().date()).days
        fee = cancellation_fee(reservation.total, days_ahead)
        back = max(reservation.paid - fee, 0)
        if back:
            self.gateway.refund(reservation.patron_id, back)
        reservation.paid -= back
        reservation.stage = Stage.CANCELED
        self.reservations.put(reservation.id, reservation)
        return back
