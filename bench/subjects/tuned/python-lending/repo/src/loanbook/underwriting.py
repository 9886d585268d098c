"""Credit policy, and the workflow that takes an application through to a funded loan."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from loanbook import pricing
from loanbook.domain import (
    OPEN_STATUSES,
    ZERO,
    Applicant,
    Application,
    ApplicationStatus,
    BureauUnavailable,
    Commitment,
    CommitmentKind,
    CreditFile,
    DeclineReason,
    Grade,
    Income,
    IncomeKind,
    InvalidState,
    Loan,
    MarkerKind,
    NotAuthorised,
    Officer,
    PolicyViolation,
    Purpose,
    Role,
    add_months,
    round_money,
)
from loanbook.ports import (
    ApplicationRepository,
    Clock,
    CreditBureau,
    LoanRepository,
    PaymentGateway,
)

logger = logging.getLogger(__name__)

MIN_AMOUNT = Decimal(1000)
MAX_AMOUNT = Decimal(35000)
AMOUNT_STEP = Decimal(100)
EXTENDED_TERM_FROM = Decimal(10000)

MIN_INCOME = Decimal(14000)
MAX_DTI = Decimal("0.40")
REVOLVING_FACTOR = Decimal("0.03")
CCJ_DE_MINIMIS = Decimal(250)
MAX_OPEN_LOANS = 2

STRAIGHT_THROUGH_LIMIT = Decimal(25000)
UNDERWRITER_MANDATE = Decimal(15000)
OFFER_LIFETIME = timedelta(days=30)

INCOME_WEIGHTS: dict[IncomeKind, Decimal] = {
    IncomeKind.SALARY: Decimal(1),
    IncomeKind.PENSION: Decimal(1),
    IncomeKind.SELF_EMPLOYED: Decimal("0.8"),
    IncomeKind.VARIABLE_PAY: Decimal("0.5"),
    IncomeKind.RENTAL: Decimal("0.7"),
}

REVOLVING = frozenset({CommitmentKind.CARD, CommitmentKind.OVERDRAFT})

SCORE_CUTOFFS: tuple[tuple[int, Grade], ...] = (
    (800, Grade.A),
    (680, Grade.B),
    (560, Grade.C),
)


def within_product_limits(amount: Decimal, term_months: int, purpose: Purpose) -> bool:
    if not MIN_AMOUNT <= amount <= MAX_AMOUNT or amount % AMOUNT_STEP:
        return False
    extended = purpose is Purpose.HOME_IMPROVEMENT and amount >= EXTENDED_TERM_FROM
    return 12 <= term_months <= (84 if extended else 60)


def within_age_limits(date_of_birth: date, applied_on: date, term_months: int) -> bool:
    if applied_on < add_months(date_of_birth, 21 * 12):
        return False
    return add_months(applied_on, term_months) < add_months(date_of_birth, 75 * 12)


def meets_residency(applicant: Applicant, applied_on: date) -> bool:
    return applicant.armed_forces or add_months(applicant.resident_since, 36) <= applied_on


def weighted_income(incomes: Iterable[Income]) -> Decimal:
    """Annual income after policy haircuts."""
    total = sum((item.annual_gross * INCOME_WEIGHTS[item.kind] for item in incomes), ZERO)
    return round_money(total)


def monthly_outgoings(commitments: Iterable[Commitment]) -> Decimal:
    total = ZERO
    for item in commitments:
        if item.refinanced:
            continue
        if item.kind in REVOLVING:
            total += item.balance * REVOLVING_FACTOR
        else:
            total += item.monthly_payment
    return round_money(total)


def is_affordable(applicant: Applicant, instalment: Decimal) -> bool:
    annual_cost = (monthly_outgoings(applicant.commitments) + instalment) * 12
    return annual_cost <= weighted_income(applicant.incomes) * MAX_DTI


def has_adverse_history(credit_file: CreditFile, applied_on: date) -> bool:
    for marker in credit_file.markers:
        is_judgment = marker.kind is MarkerKind.CCJ
        if is_judgment and marker.amount <= CCJ_DE_MINIMIS:
            continue
        if is_judgment and marker.satisfied_on is not None:
            lapses_on = add_months(marker.registered_on, 36)
        else:
            lapses_on = add_months(marker.registered_on, 72)
        if applied_on < lapses_on:
            return True
    return False


def grade_for(score: int) -> Grade | None:
    """``None`` means that the score is outside risk appetite."""
    for cutoff, grade in SCORE_CUTOFFS:
        if score >= cutoff:
            return grade
    return None


def within_mandate(role: Role, amount: Decimal) -> bool:
    if role is Role.CREDIT_MANAGER:
        return True
    return role is Role.UNDERWRITER and amount <= UNDERWRITER_MANDATE


@dataclass(frozen=True)
class OriginationService:
    applications: ApplicationRepository
    loans: LoanRepository
    bureau: CreditBureau
    payments: PaymentGateway
    clock: Clock

    def decide(self, application_id: str) -> Application:
        """Run the automated decision on a submitted application."""
        application = self.applications.get(application_id)
        application.require(ApplicationStatus.SUBMITTED)

        if reasons := self._pre_screen(application):
            return self._decline(application, reasons)

        try:
            credit_file = self.bureau.search(application.applicant.customer_id)
        except BureauUnavailable:
            logger.warning("bureau search failed", extra={"application": application.id})
            return application

        if has_adverse_history(credit_file, application.applied_on):
            return self._decline(application, [DeclineReason.ADVERSE_HISTORY])
        grade = grade_for(credit_file.score)
        if grade is None:
            return self._decline(application, [DeclineReason.SCORE])
        offer = pricing.make_offer(application, grade, self.clock.today())
        if not is_affordable(application.applicant, offer.instalment):
            return self._decline(application, [DeclineReason.AFFORDABILITY])

        application.grade = grade
        if grade is Grade.C or application.amount > STRAIGHT_THROUGH_LIMIT:
            application.status = ApplicationStatus.REFERRED
        else:
            application.offer = offer
            application.status = ApplicationStatus.OFFERED
        self.applications.save(application)
        logger.info("decided %s", application.status.name, extra={"application": application.id})
        return application

    def resolve_referral(
        self, application_id: str, officer: Officer, *, approve: bool
    ) -> Application:
        """Record a manual decision."""
        application = self.applications.get(application_id)
        application.require(ApplicationStatus.REFERRED)
        if not within_mandate(officer.role, application.amount):
            raise NotAuthorised(f"{officer.id} has no mandate for {application.amount}")
        if officer.id == application.captured_by:
            raise NotAuthorised(f"{officer.id} cannot decide application {application.id}")

        application.decided_by = officer.id
        if not approve:
            return self._decline(application, [DeclineReason.MANUAL])
        grade = application.grade or Grade.C
        application.offer = pricing.make_offer(application, grade, self.clock.today())
        application.status = ApplicationStatus.OFFERED
        self.applications.save(application)
        return application

    def accept_offer(self, application_id: str) -> Application:
        application = self.applications.get(application_id)
        application.require(ApplicationStatus.OFFERED)
        if application.offer is None:
            raise InvalidState(f"application {application.id} has no offer")

        if self.clock.today() > application.offer.issued_on + OFFER_LIFETIME:
            application.status = ApplicationStatus.EXPIRED
            self.applications.save(application)
            raise PolicyViolation(f"the offer on application {application.id} has expired")
        application.status = ApplicationStatus.ACCEPTED
        self.applications.save(application)
        return application

    def fund(self, application_id: str) -> Loan:
        """Pay out an accepted offer and open the loan account."""
        application = self.applications.get(application_id)
        application.require(ApplicationStatus.ACCEPTED)
        offer = application.offer
        if offer is None:
            raise InvalidState(f"application {application.id} has no offer")

        today = self.clock.today()
        loan = Loan(
            id=f"LN-{application.id}",
            customer_id=application.applicant.customer_id,
            principal=offer.principal,
            advanced=offer.principal - offer.fee,
            annual_rate=offer.annual_rate,
            funded_on=today,
            schedule=pricing.build_schedule(offer, today),
        )
        self.payments.transfer(application.payout_account, loan.advanced, loan.id)
        self.loans.save(loan)
        application.status = ApplicationStatus.FUNDED
        self.applications.save(application)
        logger.info("funded", extra={"application": application.id, "loan": loan.id})
        return loan

    def _pre_screen(self, application: Application) -> list[DeclineReason]:
        # Hard searches cost money and leave a footprint, so these run first.
        applicant, applied_on = application.applicant, application.applied_on
        today = self.clock.today()
        held = [
            loan
            for loan in self.loans.for_customer(applicant.customer_id)
            if loan.status in OPEN_STATUSES
        ]
        checks = {
            DeclineReason.PRODUCT_LIMITS: within_product_limits(
                application.amount, application.term_months, application.purpose
            ),
            DeclineReason.AGE: within_age_limits(
                applicant.date_of_birth, applied_on, application.term_months
            ),
            DeclineReason.RESIDENCY: meets_residency(applicant, applied_on),
            DeclineReason.INCOME: weighted_income(applicant.incomes) >= MIN_INCOME,
            DeclineReason.EXISTING_BORROWING: (
                len(held) < MAX_OPEN_LOANS and not any(loan.overdue_amount(today) for loan in held)
            ),
        }
        return [reason for reason, passed in checks.items() if not passed]

    def _decline(self, application: Application, reasons: list[DeclineReason]) -> Application:
        application.status = ApplicationStatus.DECLINED
        application.reasons = reasons
        self.applications.save(application)
        logger.info(
            "declined: %s",
            ", ".join(reason.name for reason in reasons),
            extra={"application": application.id},
        )
        return application
