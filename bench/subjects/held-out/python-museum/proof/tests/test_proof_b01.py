from frontdesk.admissions import general_admission


def test_proof_older_student_pays_the_lower_price() -> None:
    assert general_admission(68, student=True) == 1400
