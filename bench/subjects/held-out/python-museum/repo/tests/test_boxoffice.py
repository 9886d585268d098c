from datetime import datetime

import pytest

from doubles import MemoryStore, Till, WallClock
from frontdesk.admissions import Visitor
from frontdesk.boxoffice import BoxOffice
from frontdesk.common import PaymentFailed, Refused, Role, Staff


def test_full_slot() -> None:
    office = BoxOffice(MemoryStore(), Till(), WallClock(), capacity=1)
    order = office.sell("p1", datetime(2026, 3, 10, 11), [Visitor(30)])
    with pytest.raises(Refused):
        office.sell("p2", order.slot, [Visitor(30)])


def test_declined_card_holds_no_places() -> None:
    office = BoxOffice(MemoryStore(), Till(declining=True), WallClock())
    with pytest.raises(PaymentFailed):
        office.sell("p1", datetime(2026, 3, 10, 11), [Visitor(30)])
    assert office.places_left(datetime(2026, 3, 10, 11)) == 120


def test_refund() -> None:
    till = Till()
    office = BoxOffice(MemoryStore(), till, WallClock())
    order = office.sell("p1", datetime(2026, 3, 10, 11), [Visitor(30)])
    office.refund(order.id, Staff("s1", Role.ASSOCIATE))
    assert till.refunds == [("p1", 2200)]


def test_one_exchange() -> None:
    office = BoxOffice(MemoryStore(), Till(), WallClock())
    order = office.sell("p1", datetime(2026, 3, 10, 11), [Visitor(30)])
    office.exchange(order.id, datetime(2026, 3, 11, 11))
    with pytest.raises(Refused):
        office.exchange(order.id, datetime(2026, 3, 12, 11))


def test_one_scan() -> None:
    clock = WallClock()
    office = BoxOffice(MemoryStore(), Till(), clock)
    order = office.sell("p1", datetime(2026, 3, 10, 11), [Visitor(30)])
    clock.time = order.slot
    assert office.scan(order.id) == 1
    with pytest.raises(Refused):
        office.scan(order.id)
