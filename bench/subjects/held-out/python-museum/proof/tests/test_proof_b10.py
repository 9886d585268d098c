from datetime import datetime

from doubles import MemoryStore, Till, WallClock
from frontdesk.common import Role, Staff
from frontdesk.rentals import Event, EventsOffice, Space


def test_proof_cancellation_fee_is_a_share_of_the_total() -> None:
    event = Event(Space.TERRACE, datetime(2026, 9, 16, 18), datetime(2026, 9, 16, 22), guests=50)
    office = EventsOffice(MemoryStore(), Till(), WallClock())
    planner = Staff("s1", Role.EVENTS_MANAGER)
    held = office.hold(planner, "p1", event)
    office.confirm(Staff("s2", Role.EVENTS_MANAGER), held.id)
    assert office.cancel(held.id) == 65400 - 21800
