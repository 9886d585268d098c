from datetime import date, datetime

import pytest

from doubles import MemoryStore, Till, WallClock
from frontdesk.admissions import Visitor
from frontdesk.common import Refused
from frontdesk.membership import Level, Membership, MembershipDesk, dues, uncovered, upgrade_price


def test_dues() -> None:
    assert dues(Level.HOUSEHOLD, 40) == 15000
    assert dues(Level.INDIVIDUAL, 70) == 6400


def test_upgrade_is_prorated() -> None:
    assert upgrade_price(Level.INDIVIDUAL, Level.HOUSEHOLD, 73) == 1400


def test_third_adult_needs_a_ticket() -> None:
    member = Membership("p1", Level.HOUSEHOLD, date(2026, 12, 1))
    party = [Visitor(40), Visitor(41), Visitor(9), Visitor(70)]
    assert uncovered(member, party, date(2026, 3, 10)) == [Visitor(70)]


def test_early_renewal_loses_no_days() -> None:
    clock = WallClock()
    desk = MembershipDesk(MemoryStore(), Till(), clock)
    desk.join("p1", Level.HOUSEHOLD, 40)
    clock.time = datetime(2027, 2, 1, 12)
    assert desk.renew("p1", 41).expires == date(2028, 3, 2)


def test_guest_passes_run_out() -> None:
    clock = WallClock()
    desk = MembershipDesk(MemoryStore(), Till(), clock)
    desk.join("p1", Level.HOUSEHOLD, 40)
    assert desk.use_guest_passes("p1", 3) == 1
    with pytest.raises(Refused):
        desk.use_guest_passes("p1", 2)
