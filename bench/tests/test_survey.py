"""The counts of transformations, from real compiles of a small program."""

import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

from harness import findings
from harness.cache import Cache
from harness.clang_build import Flags
from harness.context import Context
from harness.findings import Findings
from harness.program import Program
from harness.sources import NpmSource
from harness.subjects import Release, Subject
from harness.survey import Configuration, survey
from harness.tables.transformations import CONFIGURATIONS
from harness.tools import LLVM, Product

_INPUTS = Path(__file__).resolve().with_name("Inputs")
_EXPECTED = {
    findings.LOOPS: {"vectorLoop": 1},
    findings.SLP: {"slp": 1},
    findings.TABLES: {"table": 1, "tableOfNames": 1},
    findings.IDIOMS: {"idiom": 1, "length": 1, "crc": 1},
    findings.BIT_COUNTS: {"bitCount": 1},
    findings.DELETED: {"deletedLoop": 1},
    findings.COMPARES: {"mergedCompare": 1},
    findings.RECURSIONS: {"recursion": 1},
    findings.TAIL_CALLS: {"tailCall": 1},
}


@dataclass(frozen=True)
class _LocalSource(NpmSource):
    def fetch(self, cache: Cache) -> Path:
        return _INPUTS


class SurveyTest(unittest.TestCase):
    def setUp(self) -> None:
        cache = Cache(Path(self.enterContext(tempfile.TemporaryDirectory())))
        absent = Product(cache, cache.root / "no-build")
        self.ctx = Context(cache, LLVM(None), absent, absent, ())
        release = Release("1", _LocalSource("", ""), ("kinds.c",))
        self.program = Program(Subject("kinds", (release,), "1", _INPUTS / "main.c", 1, ()),
                               release)

    def found(self, configuration: Configuration, *flags: str) -> Findings:
        return survey(self.ctx, self.program, configuration, Flags(flags)).findings

    def test_every_configuration_counts_every_kind(self) -> None:
        for configuration in CONFIGURATIONS:
            counts = self.found(configuration).counts
            for kind, expected in _EXPECTED.items():
                with self.subTest(configuration=configuration.name, kind=kind):
                    self.assertEqual({name: counts[kind].get(name) for name in expected}, expected)

    def test_a_lost_transformation_shows_in_its_count_and_its_function(self) -> None:
        plain = self.found(CONFIGURATIONS[0])
        other = self.found(CONFIGURATIONS[0], "-fno-slp-vectorize")
        self.assertEqual(other.total(findings.SLP), 0)
        self.assertNotEqual(plain.code["slp"], other.code["slp"])
        self.assertEqual(plain.same_code(other), len(plain.code) - 1)

    def test_where_data_lies_is_no_difference_in_code(self) -> None:
        plain = self.found(CONFIGURATIONS[0])
        self.assertEqual(plain.code, self.found(CONFIGURATIONS[0], "-fdata-sections").code)

    def test_only_the_native_build_at_o2_is_run(self) -> None:
        self.assertEqual([each.name for each in CONFIGURATIONS if each.is_run], ["x86-O2"])
        binary = survey(self.ctx, self.program, CONFIGURATIONS[0]).binary
        assert binary
        self.assertEqual(self.program.command(binary.path, 1).run(), "")
