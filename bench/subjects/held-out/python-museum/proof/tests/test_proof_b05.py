from datetime import datetime

from frontdesk.admissions import Visitor, order_total


def test_proof_small_children_do_not_make_a_group() -> None:
    assert order_total([Visitor(30)] * 10 + [Visitor(3)] * 2, datetime(2026, 3, 10, 11)) == 22000
