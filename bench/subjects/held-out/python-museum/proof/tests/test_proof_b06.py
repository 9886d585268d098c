from datetime import datetime

from frontdesk.rentals import Event, Space, quote


def test_proof_nonprofit_pays_security_in_full() -> None:
    event = Event(Space.TERRACE, datetime(2026, 9, 16, 18), datetime(2026, 9, 16, 22), guests=50, nonprofit=True)
    assert quote(event) == 158000
