from datetime import datetime

from frontdesk.admissions import is_free_evening


def test_proof_first_thursday_on_the_seventh() -> None:
    assert is_free_evening(datetime(2026, 5, 7, 18))
