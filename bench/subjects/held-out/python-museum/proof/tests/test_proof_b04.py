from frontdesk.membership import Level, upgrade_price


def test_proof_upgrade_costs_at_most_the_difference() -> None:
    assert upgrade_price(Level.INDIVIDUAL, Level.HOUSEHOLD, 400) == 7000
