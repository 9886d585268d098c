from datetime import date, datetime

from doubles import MemoryStore, Till, WallClock
from frontdesk.membership import Level, MembershipDesk


def test_proof_renewal_in_grace_keeps_the_anniversary() -> None:
    clock = WallClock()
    desk = MembershipDesk(MemoryStore(), Till(), clock)
    desk.join("p1", Level.HOUSEHOLD, 40)
    clock.time = datetime(2027, 3, 20, 12)
    assert desk.renew("p1", 41).expires == date(2028, 3, 2)
