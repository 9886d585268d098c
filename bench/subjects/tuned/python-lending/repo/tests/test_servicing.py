from datetime import date
from decimal import Decimal

from fakes import FixedClock, InMemoryRepository, a_loan

from loanbook.domain import Loan, LoanStatus
from loanbook.servicing import ServicingService


def service_for(loan: Loan) -> ServicingService:
    return ServicingService(InMemoryRepository(loan), FixedClock(date(2025, 2, 10)))


def test_receipt_clears_the_instalment_due() -> None:
    loan = a_loan()

    service_for(loan).post_receipt("L1", "DD-1", Decimal("100.00"))

    assert loan.schedule[0].unpaid == 0
    assert loan.balance() == Decimal("1100.00")


def test_replayed_receipt_is_ignored() -> None:
    loan = a_loan()
    service = service_for(loan)

    service.post_receipt("L1", "DD-1", Decimal("100.00"))
    service.post_receipt("L1", "DD-1", Decimal("100.00"))

    assert len(loan.receipts) == 1


def test_last_receipt_closes_the_loan() -> None:
    loan = a_loan()

    service_for(loan).post_receipt("L1", "FP-1", Decimal("1200.00"))

    assert loan.status is LoanStatus.PAID_UP
