from frontdesk.rentals import guards_needed


def test_proof_one_guard_per_sixty_guests() -> None:
    assert guards_needed(70, alcohol=False) == 2
