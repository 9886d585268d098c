from datetime import datetime

import pytest
from doubles import MemoryStore, Till, WallClock
from frontdesk.admissions import Visitor
from frontdesk.boxoffice import BoxOffice
from frontdesk.common import Refused


def test_proof_exchange_needs_room_for_everyone() -> None:
    office = BoxOffice(MemoryStore(), Till(), WallClock(), capacity=3)
    busy = datetime(2026, 3, 11, 11)
    office.sell("p2", busy, [Visitor(30)] * 2)
    order = office.sell("p1", datetime(2026, 3, 10, 11), [Visitor(30)] * 2)
    with pytest.raises(Refused):
        office.exchange(order.id, busy)
