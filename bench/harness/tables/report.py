"""Whether the headline figure of `stalemate report` tracks measured recovery."""

import json
import statistics
from functools import partial

from .. import methods, profiles
from ..comparison import Result, Row, baselines, evaluate, recovery
from ..context import Context
from ..markdown import print_table
from ..options import Options
from ..process import BenchError, Command
from ..program import Program
from . import wrong


def _matched_percent(ctx: Context, result: Result) -> float:
    binary = profiles.fingerprinted_binary(ctx, result.binary.program)
    command = Command([ctx.product.tool, "report", "--binary", binary.path,
                       "--profile", result.binary.files["profile"], "--json"])
    try:
        return float(json.loads(command.run())["matched_percent"])
    except (ValueError, KeyError, TypeError) as error:
        raise BenchError(f"no matched_percent in the output of: {command}") from error


def _rows(ctx: Context, new: Program, olds: list[Program]) -> list[Row]:
    rows = []
    for old in olds:
        source = old.release.version
        rows += [Row("stalemate", "Stalemate", source,
                     partial(methods.stalemate_exact, ctx, new, old)),
                 Row("hashes", "Stalemate, LLVM's hashes", source,
                     partial(methods.stalemate_hashes, ctx, new, old))]
        # Wrong profiles supply the low end of the scale.
        if source == new.subject.usual_old:
            rows += [row for row in wrong.rows(ctx, new, old) if not row.name.endswith("llvm")]
    return rows


def run(ctx: Context, options: Options) -> None:
    table, reported, measured = [], [], []
    for subject in options.subjects(default_all=True):
        new = Program(subject, subject.newest)
        olds = options.old_programs(subject, *(each.version for each in subject.releases))
        rows = [row for row in _rows(ctx, new, olds) if options.wants(row.name)]
        if not rows:
            continue
        none, fresh, *results = evaluate(ctx, baselines(ctx, new) + rows)
        for result in results:
            if (share := recovery("branches", result, none, fresh)) is not None:
                reported.append(_matched_percent(ctx, result))
                measured.append(share)
                table.append([str(new), result.row.label, result.row.source,
                              f"{reported[-1]:.1f}%", f"{share:.1%}"])
    print_table("The report's headline against measurement",
                ["Program", "Build", "Profile from", "Reported as matched", "Branches recovered"],
                table, text_columns=3)
    if len(table) > 2 and len(set(reported)) > 1 and len(set(measured)) > 1:
        print(f"Pearson's r is {statistics.correlation(reported, measured):.3f}.\n")
