from datetime import date

import pytest
from fakes import FixedClock, InMemoryRepository, RecordingGateway, StubBureau, an_application
from loanbook.domain import ApplicationStatus, Grade, NotAuthorised, Officer, Role
from loanbook.underwriting import OriginationService


def test_proof_manager_cannot_decide_a_referral_they_keyed() -> None:
    application = an_application(status=ApplicationStatus.REFERRED, grade=Grade.C, captured_by="m1")
    service = OriginationService(
        InMemoryRepository(application),
        InMemoryRepository(),
        StubBureau(),
        RecordingGateway(),
        FixedClock(date(2025, 3, 10)),
    )

    with pytest.raises(NotAuthorised):
        service.resolve_referral("A1", Officer("m1", Role.CREDIT_MANAGER), approve=True)
