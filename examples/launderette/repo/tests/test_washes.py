import unittest

from launderette.washes import check_load


class TestLoads(unittest.TestCase):
    def test_a_heavy_load_is_refused(self):
        self.assertRaises(ValueError, check_load, 20)
