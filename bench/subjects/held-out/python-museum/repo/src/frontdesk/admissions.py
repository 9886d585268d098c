"""When we are open and what it costs to come in."""

import calendar
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

from frontdesk.common import percent

ADULT = 2200
SENIOR = 1700
STUDENT = 1400
YOUTH = 900
ACCESS = 300
EXHIBITION = 800
GROUP_SIZE = 12
CLOSED_DATES = {(1, 1), (7, 4), (12, 25)}


@dataclass(frozen=True)
class Visitor:
    age: int
    student: bool = False
    ebt: bool = False
    exhibition: bool = False


def is_free_evening(slot: datetime) -> bool:
    return slot.weekday() == calendar.THURSDAY and slot.day <= 7 and slot.hour >= 17


def is_open(day: date) -> bool:
    return day.weekday() != calendar.MONDAY and (day.month, day.day) not in CLOSED_DATES


def is_entry_slot(slot: datetime) -> bool:
    if not is_open(slot.date()) or slot.minute not in (0, 30) or slot.second or slot.microsecond:
        return False
    last_hour = 20 if slot.weekday() == calendar.THURSDAY else 16
    return (10, 0) <= (slot.hour, slot.minute) <= (last_hour, 0)


def general_admission(age: int, *, student: bool = False, ebt: bool = False) -> int:
    """One visitor's price, before group and member benefits."""
    if age < 6:
        return 0
    if ebt:
        return ACCESS
    if age < 18:
        return YOUTH
    if student:
        return STUDENT
    if age >= 65:
        return SENIOR
    return ADULT


def order_total(visitors: Sequence[Visitor], slot: datetime) -> int:
    """The price of a set of tickets for one entry slot."""
    prices = [general_admission(v.age, student=v.student, ebt=v.ebt) for v in visitors]
    general = 0 if is_free_evening(slot) else sum(prices)
    headcount = sum(1 for price in prices if price > 0)
    if headcount >= GROUP_SIZE:
        general -= percent(general, 15)
    return general + EXHIBITION * sum(1 for v in visitors if v.exhibition and v.age >= 6)
