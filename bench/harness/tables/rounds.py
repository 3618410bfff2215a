"""Five rounds of profiling the optimised binary and rebuilding, to show any drift."""

from functools import partial

from .. import methods, profiles
from ..build import Binary
from ..comparison import Row, compare
from ..context import Context
from ..options import Options
from ..program import Program


def _round(ctx: Context, new: Program, old: Program, number: int) -> Binary:
    if number == 0:
        profile = profiles.with_fingerprints(ctx, old)
    else:
        profile = profiles.exact(ctx, _round(ctx, new, old, number - 1))
    return methods.stalemate(ctx, new, profile, address_map=True)


def run(ctx: Context, options: Options) -> None:
    for subject in options.subjects():
        new = Program(subject, subject.newest)
        for old in options.old_programs(subject):
            compare(ctx, options, f"{new}, profiled and rebuilt", new, [
                Row(f"round-{number}", f"Stalemate, round {number}",
                    f"round {number - 1}" if number else old.release.version,
                    partial(_round, ctx, new, old, number)) for number in range(6)])
