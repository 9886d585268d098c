"""In-memory adapters and builders for the tests."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any

from loanbook.domain import (
    Applicant,
    Application,
    CreditFile,
    Income,
    IncomeKind,
    Instalment,
    Loan,
    NotFound,
    Purpose,
    SupportFlags,
    add_months,
)


@dataclass
class FixedClock:
    current: date

    def today(self) -> date:
        return self.current


class InMemoryRepository:
    def __init__(self, *records: Any) -> None:
        self.records = {record.id: record for record in records}

    def get(self, record_id: str) -> Any:
        if record_id not in self.records:
            raise NotFound(record_id)
        return self.records[record_id]

    def for_customer(self, customer_id: str) -> list[Any]:
        return [record for record in self.records.values() if record.customer_id == customer_id]

    def save(self, record: Any) -> None:
        self.records[record.id] = record


@dataclass
class StubBureau:
    credit_file: CreditFile = field(default_factory=lambda: CreditFile(score=820))
    defaults: list[tuple[str, str, Decimal]] = field(default_factory=list)

    def search(self, customer_id: str) -> CreditFile:
        return self.credit_file

    def report_default(self, customer_id: str, loan_id: str, amount: Decimal) -> None:
        self.defaults.append((customer_id, loan_id, amount))


@dataclass
class RecordingGateway:
    transfers: list[tuple[str, Decimal, str]] = field(default_factory=list)

    def transfer(self, account: str, amount: Decimal, reference: str) -> None:
        self.transfers.append((account, amount, reference))


@dataclass
class StubDirectory:
    flags: SupportFlags = field(default_factory=SupportFlags)

    def support_flags(self, customer_id: str) -> SupportFlags:
        return self.flags


@dataclass
class RecordingMessenger:
    sent: list[tuple[str, str, Mapping[str, str]]] = field(default_factory=list)

    def send(self, customer_id: str, template: str, fields: Mapping[str, str]) -> None:
        self.sent.append((customer_id, template, fields))


def an_application(**overrides: Any) -> Application:
    applicant = Applicant(
        customer_id="C1",
        date_of_birth=date(1985, 6, 1),
        resident_since=date(2005, 1, 1),
        incomes=(Income(IncomeKind.SALARY, Decimal(42000)),),
    )
    values: dict[str, Any] = {
        "id": "A1",
        "applicant": applicant,
        "amount": Decimal(10000),
        "term_months": 36,
        "purpose": Purpose.GENERAL,
        "applied_on": date(2025, 3, 10),
        "payout_account": "00-00-00 00000001",
    }
    return Application(**(values | overrides))


def a_loan(months: int = 12) -> Loan:
    """Flat instalments of 100.00, due on the 10th from February 2025."""
    funded_on = date(2025, 1, 10)
    schedule = [
        Instalment(number, add_months(funded_on, number), Decimal("10.00"), Decimal("90.00"))
        for number in range(1, months + 1)
    ]
    principal = Decimal(90 * months)
    return Loan("L1", "C1", principal, principal - 25, Decimal("12.9"), funded_on, schedule)
