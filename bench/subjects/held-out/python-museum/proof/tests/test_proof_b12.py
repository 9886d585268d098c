from doubles import MemoryStore, Till, WallClock
from frontdesk.membership import Level, MembershipDesk


def test_proof_used_passes_still_count_after_an_upgrade() -> None:
    clock = WallClock()
    desk = MembershipDesk(MemoryStore(), Till(), clock)
    desk.join("p1", Level.HOUSEHOLD, 40)
    desk.use_guest_passes("p1", 3)
    assert desk.upgrade("p1", Level.SUSTAINER).passes_left == 5
