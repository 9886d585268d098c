from datetime import datetime

import pytest

from doubles import MemoryStore, Till, WallClock
from frontdesk.common import NotAuthorized, Refused, Role, Staff
from frontdesk.rentals import Event, EventsOffice, Space, cancellation_fee, guards_needed, quote


def test_weekday_quote() -> None:
    event = Event(Space.TERRACE, datetime(2026, 9, 16, 18), datetime(2026, 9, 16, 22), guests=50)
    assert quote(event) == 218000


def test_a_bar_adds_a_guard() -> None:
    assert guards_needed(100, alcohol=True) == 3


def test_cancellation_bands() -> None:
    assert [cancellation_fee(100000, days) for days in (120, 45, 5)] == [10000, 50000, 100000]


def test_hold_blocks_the_space() -> None:
    event = Event(Space.TERRACE, datetime(2026, 9, 16, 18), datetime(2026, 9, 16, 22), guests=50)
    office = EventsOffice(MemoryStore(), Till(), WallClock())
    planner = Staff("s1", Role.EVENTS_MANAGER)
    office.hold(planner, "p1", event)
    with pytest.raises(Refused):
        office.hold(planner, "p2", event)


def test_second_signature() -> None:
    event = Event(Space.TERRACE, datetime(2026, 9, 16, 18), datetime(2026, 9, 16, 22), guests=50)
    office = EventsOffice(MemoryStore(), Till(), WallClock())
    planner = Staff("s1", Role.EVENTS_MANAGER)
    held = office.hold(planner, "p1", event)
    with pytest.raises(NotAuthorized):
        office.confirm(planner, held.id)


def test_installment() -> None:
    event = Event(Space.TERRACE, datetime(2026, 9, 16, 18), datetime(2026, 9, 16, 22), guests=50)
    office = EventsOffice(MemoryStore(), Till(), WallClock())
    planner = Staff("s1", Role.EVENTS_MANAGER)
    held = office.hold(planner, "p1", event)
    office.confirm(Staff("s2", Role.EVENTS_MANAGER), held.id)
    assert office.pay(held.id, 52600) == 100000
