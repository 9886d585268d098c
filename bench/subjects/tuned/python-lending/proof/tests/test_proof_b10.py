from datetime import date

import pytest
from fakes import FixedClock, InMemoryRepository, RecordingMessenger, StubBureau, StubDirectory, a_loan
from loanbook.arrears import CollectionsService
from loanbook.domain import LoanStatus, PolicyViolation, SupportFlags


def test_proof_no_default_during_breathing_space() -> None:
    loan, bureau = a_loan(), StubBureau()
    loan.notice_served_on = date(2025, 4, 20)
    service = CollectionsService(
        InMemoryRepository(loan),
        StubDirectory(SupportFlags(moratorium=True)),
        bureau,
        RecordingMessenger(),
        FixedClock(date(2025, 6, 1)),
    )

    with pytest.raises(PolicyViolation):
        service.declare_default("L1")
    assert loan.status is LoanStatus.ACTIVE
    assert bureau.defaults == []
