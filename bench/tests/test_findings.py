"""Reading remarks and IR, and the table that is made of them."""

import unittest

from harness import findings
from harness.findings import Findings
from harness.tables import transformations
from harness.tables.transformations import Pair


def _remark(verdict: str, pass_name: str, name: str, function: str) -> str:
    return (f"--- !{verdict}\nPass:            {pass_name}\nName:            {name}\n"
            f"DebugLoc:        {{ File: a.c, Line: 1,\n                   Column: 2 }}\n"
            f"Function:        {function}\nArgs:\n  - String:          text\n...\n")


def _with_loops(code: str, **loops: int) -> Findings:
    found = Findings(code={"same": ["0"], "other": [code]})
    found.counts[findings.LOOPS] = loops
    return found


class FindingsTest(unittest.TestCase):
    def test_only_remarks_of_what_was_done_count(self) -> None:
        found = Findings()
        found.add_remarks(_remark("Missed", "loop-vectorize", "MissedDetails", "a")
                          + _remark("Passed", "loop-vectorize", "Interleaved", "b")
                          + _remark("Passed", "loop-vectorize", "Vectorized", "c")
                          + _remark("Passed", "tailcallelim", "tailcall", "d")
                          + _remark("Passed", "inline", "Inlined", "e"))
        self.assertEqual({kind: counts for kind, counts in found.counts.items() if counts},
                         {findings.LOOPS: {"c": 1}})

    def test_a_promoted_function_keeps_its_name(self) -> None:
        found = Findings()
        found.add_remarks(_remark("Passed", "loop-delete", "Invariant", "'f.llvm.123'")
                          + _remark("Passed", "loop-delete", "NeverExecutes", "f"))
        self.assertEqual(found.counts[findings.DELETED], {"f": 2})

    def test_a_memcmp_of_the_source_is_no_merged_compare(self) -> None:
        def module(calls: int) -> str:
            return ("define i32 @f(ptr %0) {\n" + "  call i32 @memcmp(ptr %0)\n" * calls
                    + "}\n\ndeclare i32 @memcmp(ptr)\n")

        found = Findings()
        found.add_ir(module(2), module(3))
        self.assertEqual(found.counts[findings.COMPARES], {"f": 1})


class TableTest(unittest.TestCase):
    def test_the_last_row_sums_counts_and_takes_the_worst_ratio(self) -> None:
        header, rows = transformations.table({
            "a": Pair(_with_loops("1", f=3), _with_loops("2", f=1), 1.25),
            "b": Pair(_with_loops("1", g=1), _with_loops("1", g=1), 0.5)})
        columns = dict(zip(header, zip(*rows, strict=True), strict=True))
        self.assertEqual(columns[findings.LOOPS], ("1/3", "1/1", "50.0%"))
        self.assertEqual(columns[findings.SLP], ("0/0", "0/0", ""))
        self.assertEqual(columns["Same code"], ("50.0%", "100.0%", "75.0%"))
        self.assertEqual(columns["Instructions"], ("1.2500", "0.5000", "1.2500"))

    def test_what_is_not_run_has_no_instructions(self) -> None:
        header, _ = transformations.table({"a": Pair(Findings(), Findings())})
        self.assertEqual(header[-1], "Same code")

    def test_losers_come_worst_first_and_leave_out_gains(self) -> None:
        pair = Pair(_with_loops("", f=2, g=5, h=1), _with_loops("", f=1, h=4))
        self.assertEqual([row[1:] for row in transformations.losers(pair, 5)],
                         [["`g`", "0", "5"], ["`f`", "1", "2"]])
        self.assertEqual(transformations.losers(pair, 0), [])
