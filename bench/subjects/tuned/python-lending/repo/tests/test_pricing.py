from datetime import date
from decimal import Decimal

from fakes import an_application

from loanbook import pricing
from loanbook.domain import Grade, Purpose, Segment


def test_current_account_holder_gets_a_lower_rate() -> None:
    rate = pricing.annual_rate(Grade.B, Decimal(5000), Purpose.VEHICLE, Segment.CURRENT_ACCOUNT)
    assert rate == Decimal("12.4")


def test_origination_fee_is_proportional() -> None:
    assert pricing.origination_fee(Decimal(10000), Segment.NEW_TO_BANK) == Decimal("150.00")


def test_level_payment() -> None:
    assert pricing.level_payment(Decimal(10000), Decimal(12), 12) == Decimal("888.49")


def test_schedule_repays_the_principal() -> None:
    offer = pricing.make_offer(an_application(), Grade.A, date(2025, 3, 10))
    schedule = pricing.build_schedule(offer, date(2025, 3, 12))

    assert len(schedule) == 36
    assert schedule[0].due_on == date(2025, 4, 12)
    assert sum(item.principal for item in schedule) == offer.principal
