from datetime import date, datetime

from frontdesk.common import Role, Staff
from frontdesk.rentals import Event, Reservation, Space, may_confirm


def test_proof_deputy_director_cannot_confirm_own_hold() -> None:
    event = Event(Space.TERRACE, datetime(2026, 9, 16, 18), datetime(2026, 9, 16, 22), guests=50)
    held = Reservation("V1", "p1", event, 218000, date(2026, 3, 3), "s9")
    assert not may_confirm(Staff("s9", Role.DEPUTY_DIRECTOR), held)
