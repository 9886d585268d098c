from datetime import date
from decimal import Decimal

from fakes import (
    FixedClock,
    InMemoryRepository,
    RecordingMessenger,
    StubBureau,
    StubDirectory,
    a_loan,
)

from loanbook.arrears import CollectionsService, days_past_due
from loanbook.domain import Loan


def service_for(loan: Loan, today: date) -> CollectionsService:
    return CollectionsService(
        loans=InMemoryRepository(loan),
        customers=StubDirectory(),
        bureau=StubBureau(),
        messenger=RecordingMessenger(),
        clock=FixedClock(today),
    )


def test_days_past_due_after_a_missed_instalment() -> None:
    assert days_past_due(a_loan(), date(2025, 2, 25)) == 15


def test_missed_instalment_is_charged() -> None:
    service = service_for(a_loan(), date(2025, 2, 25))

    charges = service.raise_late_charges("L1")

    assert [(item.instalment_number, item.amount) for item in charges] == [(1, Decimal("10.00"))]


def test_nothing_is_charged_before_the_first_due_date() -> None:
    assert service_for(a_loan(), date(2025, 2, 1)).raise_late_charges("L1") == []
