"""Joining, renewing and using a membership."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from enum import IntEnum

from frontdesk.admissions import Visitor
from frontdesk.common import Clock, Gateway, Refused, Store, percent

TERM = timedelta(days=365)
RENEWAL_OPENS = timedelta(days=60)
GRACE = timedelta(days=30)


class Level(IntEnum):
    INDIVIDUAL = 1
    HOUSEHOLD = 2
    SUSTAINER = 3


DUES = {Level.INDIVIDUAL: 8000, Level.HOUSEHOLD: 15000, Level.SUSTAINER: 40000}
GUEST_PASSES = {Level.INDIVIDUAL: 1, Level.HOUSEHOLD: 4, Level.SUSTAINER: 8}
COVERAGE = {Level.INDIVIDUAL: (1, 0), Level.HOUSEHOLD: (2, 4), Level.SUSTAINER: (4, 6)}


@dataclass
class Membership:
    patron_id: str
    level: Level
    expires: date
    passes_used: int = 0

    def active_on(self, day: date) -> bool:
        return day <= self.expires

    @property
    def passes_left(self) -> int:
        return GUEST_PASSES[self.level] - self.passes_used


def dues(level: Level, age: int) -> int:
    price = DUES[level]
    if age >= 65 and level is not Level.SUSTAINER:
        price -= percent(price, 20)
    return price


def upgrade_price(old: Level, new: Level, days_left: int) -> int:
    if new <= old:
        raise Refused("not a higher level")
    return (DUES[new] - DUES[old]) * min(days_left, TERM.days) // TERM.days


def uncovered(member: Membership, party: Sequence[Visitor], day: date) -> list[Visitor]:
    """The people in a member's party who still need a ticket."""
    if not member.active_on(day):
        return list(party)
    adults, children = COVERAGE[member.level]
    rest: list[Visitor] = []
    for visitor in party:
        if visitor.age < 6:
            continue
        if visitor.age >= 18 and adults:
            adults -= 1
        elif visitor.age < 18 and children:
            children -= 1
        else:
            rest.append(visitor)
    return rest


@dataclass
class MembershipDesk:
    members: Store[Membership]
    gateway: Gateway
    clock: Clock

    def join(self, patron_id: str, level: Level, age: int) -> Membership:
        if age < 18:
            raise Refused("members must be adults")
        if any(m.patron_id == patron_id for m in self.members.all()):
            raise Refused("already on file; renew instead")
        self.gateway.charge(patron_id, dues(level, age))
        return self._save(Membership(patron_id, level, self.clock.now().date() + TERM))

    def renew(self, patron_id: str, age: int) -> Membership:
        member = self.members.get(patron_id)
        today = self.clock.now().date()
        if member.expires - today > RENEWAL_OPENS:
            raise Refused("too early to renew")
        self.gateway.charge(patron_id, dues(member.level, age))
        start = member.expires if today <= member.expires + GRACE else today
        member.expires = start + TERM
        member.passes_used = 0
        return self._save(member)

    def upgrade(self, patron_id: str, level: Level) -> Membership:
        member = self._active(patron_id)
        price = upgrade_price(member.level, level, (member.expires - self.clock.now().date()).days)
        if price:
            self.gateway.charge(patron_id, price)
        member.level = level
        return self._save(member)

    def use_guest_passes(self, patron_id: str, count: int) -> int:
        """Spend passes and return how many remain."""
        member = self._active(patron_id)
        if not 1 <= count <= member.passes_left:
            raise Refused(f"{member.passes_left} guest passes left")
        member.passes_used += count
        return self._save(member).passes_left

    def _active(self, patron_id: str) -> Membership:
        member = self.members.get(patron_id)
        if not member.active_on(self.clock.now().date()):
            raise Refused("membership has expired")
        return member

    def _save(self, member: Membership) -> Membership:
        self.members.put(member.patron_id, member)
        return member
