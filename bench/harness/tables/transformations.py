"""What the optimiser does under `--pgo` with no profile, against what it does without."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .. import clang_build
from ..build import Binary
from ..comparison import Row, evaluate
from ..context import Context
from ..findings import KINDS, Findings
from ..markdown import print_table
from ..options import Options
from ..program import Program
from ..survey import Configuration, survey

_AARCH64 = ("--target=aarch64-linux-gnu",)
CONFIGURATIONS = (
    Configuration("x86-O2", "x86-64, -O2"),
    Configuration("x86-O3", "x86-64, -O3 with AVX2", ("-O3", "-mavx2")),
    Configuration("x86-thinlto", "x86-64, ThinLTO", has_thin_lto=True),
    Configuration("aarch64-O2", "AArch64, -O2", _AARCH64),
    Configuration("aarch64-thinlto", "AArch64, ThinLTO", _AARCH64, has_thin_lto=True),
)
_LONGEST_NAME = 90


@dataclass(frozen=True)
class Pair:
    plain: Findings
    ours: Findings
    instructions: float | None = None  # Ours over plain.


def _instruction_ratio(ctx: Context, plain: Binary, ours: Binary) -> float:
    before, after = evaluate(ctx, [Row("none", "Plain -O2", "", lambda: plain),
                                   Row("marks", "Stalemate `--pgo`", "", lambda: ours)])
    return after.counts.instructions / before.counts.instructions


def _compare(ctx: Context, options: Options, program: Program,
             configuration: Configuration) -> Pair:
    plain = survey(ctx, program, configuration)
    ours = survey(ctx, program, configuration, clang_build.stalemate_flags(ctx, None, "--pgo"))
    if not (plain.binary and ours.binary):
        return Pair(plain.findings, ours.findings)
    if options.paths:
        print(f"{program}:\n    plain: {plain.binary.path}\n    --pgo: {ours.binary.path}\n")
    return Pair(plain.findings, ours.findings, _instruction_ratio(ctx, plain.binary, ours.binary))


def _counts(pairs: Sequence[Pair], kind: str) -> tuple[int, int]:
    return (sum(pair.ours.total(kind) for pair in pairs),
            sum(pair.plain.total(kind) for pair in pairs))


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if whole else ""


def _last_cells(pairs: Sequence[Pair]) -> list[str]:
    """The share of functions with the same code, and the worst ratio of instructions."""
    ratios = [pair.instructions for pair in pairs if pair.instructions is not None]
    return [_share(sum(pair.plain.same_code(pair.ours) for pair in pairs),
                   sum(len(pair.plain.code) for pair in pairs)),
            *([f"{max(ratios):.4f}"] if ratios else [])]


def table(pairs: Mapping[str, Pair]) -> tuple[list[str], list[list[str]]]:
    """Return the header, and a row for each program and one for all together."""
    rows = [[name, *("{}/{}".format(*_counts([pair], kind)) for kind in KINDS),
             *_last_cells([pair])] for name, pair in pairs.items()]
    every = list(pairs.values())
    rows.append(["**All**", *(_share(*_counts(every, kind)) for kind in KINDS),
                 *_last_cells(every)])
    return ["Program", *KINDS, "Same code", "Instructions"][:len(rows[0])], rows


def losers(pair: Pair, limit: int) -> list[list[str]]:
    """For each kind, the functions that lose most of it."""
    rows = []
    for kind in KINDS:
        plain, ours = pair.plain.counts[kind], pair.ours.counts[kind]
        changes = sorted((ours.get(name, 0) - count, name) for name, count in plain.items())
        rows += [[kind, f"`{name[:_LONGEST_NAME]}`", str(ours.get(name, 0)), str(plain[name])]
                 for change, name in changes[:limit] if change < 0]
    return rows


def run(ctx: Context, options: Options) -> None:
    for configuration in CONFIGURATIONS:
        if not options.wants(configuration.name):
            continue
        pairs = {subject.name: _compare(ctx, options, Program(subject, subject.newest),
                                        configuration)
                 for subject in options.subjects(default_all=True, file_by_file=True)}
        print_table(f"{configuration.label}: `--pgo` with no profile / plain", *table(pairs))
        for name, pair in pairs.items():
            print_table(f"{configuration.label}: what {name} loses",
                        ["Kind", "Function", "`--pgo`", "Plain"], losers(pair, options.losers),
                        text_columns=2)
