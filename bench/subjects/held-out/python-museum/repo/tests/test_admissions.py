from datetime import datetime

from frontdesk.admissions import Visitor, general_admission, is_entry_slot, order_total


def test_age_bands() -> None:
    assert [general_admission(age) for age in (3, 10, 40, 70)] == [0, 900, 2200, 1700]


def test_reduced_prices() -> None:
    assert general_admission(20, student=True) == 1400
    assert general_admission(40, ebt=True) == 300


def test_closed_on_mondays() -> None:
    assert is_entry_slot(datetime(2026, 3, 10, 11))
    assert not is_entry_slot(datetime(2026, 3, 9, 11))


def test_free_evening_still_charges_for_the_exhibition() -> None:
    assert order_total([Visitor(30, exhibition=True)], datetime(2026, 3, 5, 18)) == 800


def test_group_discount() -> None:
    assert order_total([Visitor(30)] * 20, datetime(2026, 3, 10, 11)) == 37400
