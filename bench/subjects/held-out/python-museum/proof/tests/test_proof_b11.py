from datetime import datetime

from doubles import MemoryStore, Till, WallClock
from frontdesk.admissions import Visitor
from frontdesk.boxoffice import BoxOffice
from frontdesk.common import Role, Staff


def test_proof_refund_includes_the_exchange_payment() -> None:
    till = Till()
    office = BoxOffice(MemoryStore(), till, WallClock())
    order = office.sell("p1", datetime(2026, 3, 5, 18), [Visitor(30, exhibition=True)])
    office.exchange(order.id, datetime(2026, 3, 10, 11))
    office.refund(order.id, Staff("s1", Role.ASSOCIATE))
    assert till.refunds == [("p1", 3000)]
