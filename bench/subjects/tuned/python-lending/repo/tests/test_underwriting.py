from datetime import date
from decimal import Decimal

from fakes import FixedClock, InMemoryRepository, RecordingGateway, StubBureau, an_application

from loanbook.domain import (
    Application,
    ApplicationStatus,
    Commitment,
    CommitmentKind,
    CreditFile,
    DeclineReason,
)
from loanbook.underwriting import OriginationService, monthly_outgoings


def service_for(application: Application, score: int = 820) -> OriginationService:
    return OriginationService(
        applications=InMemoryRepository(application),
        loans=InMemoryRepository(),
        bureau=StubBureau(CreditFile(score)),
        payments=RecordingGateway(),
        clock=FixedClock(date(2025, 3, 10)),
    )


def test_outgoings_add_up() -> None:
    commitments = [
        Commitment(CommitmentKind.HOUSING, monthly_payment=Decimal(700)),
        Commitment(CommitmentKind.CARD, balance=Decimal(2000)),
    ]
    assert monthly_outgoings(commitments) == Decimal("760.00")


def test_strong_applicant_gets_an_offer() -> None:
    application = service_for(an_application()).decide("A1")

    assert application.status is ApplicationStatus.OFFERED
    assert application.offer is not None
    assert application.offer.annual_rate == Decimal("6.4")


def test_low_score_is_declined() -> None:
    application = service_for(an_application(), score=400).decide("A1")

    assert application.status is ApplicationStatus.DECLINED
    assert application.reasons == [DeclineReason.SCORE]


def test_weak_score_is_referred() -> None:
    application = service_for(an_application(), score=600).decide("A1")

    assert application.status is ApplicationStatus.REFERRED
    assert application.offer is None


def test_oversized_request_is_declined() -> None:
    application = service_for(an_application(amount=Decimal(50000))).decide("A1")

    assert application.reasons == [DeclineReason.PRODUCT_LIMITS]
