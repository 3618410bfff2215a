"""How timed runs are spread over paddings, and what the interval then covers."""

import tempfile
import unittest
from collections.abc import Mapping, Sequence
from pathlib import Path
from unittest import mock

from harness import placement
from harness.build import Binary
from harness.cache import Cache
from harness.program import Program
from harness.subjects import SUBJECTS

_PROGRAM = Program(SUBJECTS[0], SUBJECTS[0].newest)


class SharesTest(unittest.TestCase):
    def test_every_run_is_given_out(self) -> None:
        self.assertEqual(placement.shares(30, 4), [7, 7, 8, 8])

    def test_no_link_is_made_for_nothing(self) -> None:
        self.assertEqual(placement.shares(2, 10), [1, 1])


class RatioTest(unittest.TestCase):
    def test_paddings_weigh_the_same_however_often_they_ran(self) -> None:
        self.assertAlmostEqual(placement.ratio([[4, 4, 4], [1]], [[1, 1, 1], [1]]).value, 2)

    def test_more_runs_do_not_hide_the_spread_between_paddings(self) -> None:
        def interval(runs: int) -> str:
            times = [[seconds] * runs for seconds in (0.98, 1.0, 1.02, 1.04)]
            return str(placement.ratio(times, [[1.0] * runs] * 4))

        self.assertEqual({interval(1), interval(50)}, {"1.010 [0.970, 1.052]"})

    def test_one_padding_gives_no_interval(self) -> None:
        self.assertIsNone(placement.ratio([[1, 2]], [[1, 1]]).interval)


class LinksTest(unittest.TestCase):
    def test_each_seed_is_linked_and_timed_beside_builds_that_cannot_be(self) -> None:
        def relink(flags: Sequence[str], output: Path) -> None:
            output.write_text(flags[0].removeprefix("-Wl,--randomize-section-padding="))

        def timer(paths: Mapping[str, Path], repeats: int) -> dict[str, list[float]]:
            return {name: [float(path.read_text())] * repeats for name, path in paths.items()}

        with tempfile.TemporaryDirectory() as directory:
            cache = Cache(Path(directory))
            fixed = cache.text("app", "9")
            times = placement.time_with(
                mock.Mock(cache=cache), {"ours": Binary(_PROGRAM, fixed, {}, None, relink),
                                         "bolt": Binary(_PROGRAM, fixed, {}, None)}, timer, 3, 2)
            self.assertEqual(list(cache.root.glob("scratch-*")), [])
        self.assertEqual(times, {"ours": [[1], [2, 2]], "bolt": [[9], [9, 9]]})
