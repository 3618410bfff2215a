"""Profiles from samples: perf's CPU clock, and branch stacks derived from a trace."""

from functools import partial

from .. import bolt, methods, perf
from ..build import Binary
from ..comparison import Row, compare
from ..context import Context
from ..options import Options
from ..program import Program


def _bolt(ctx: Context, new: Program, old: Program) -> Binary:
    binary = methods.no_profile(ctx, old)
    return bolt.optimise(ctx, new, bolt.profile(ctx, binary, perf.record(ctx, binary)))


def run(ctx: Context, options: Options) -> None:
    for subject in options.subjects():
        new = Program(subject, subject.newest)
        rows = []
        for old in options.old_programs(subject, new.release.version, subject.usual_old):
            source = f"{old.release.version}, cpu-clock samples"
            rows += [Row("bolt", "BOLT", source, partial(_bolt, ctx, new, old)),
                     Row("stalemate", "Stalemate", source,
                         partial(methods.stalemate_sampled, ctx, new, old)),
                     Row("stacks", "Stalemate", f"{old.release.version}, derived branch stacks",
                         partial(methods.stalemate_stacks, ctx, new, old))]
        compare(ctx, options, f"{new}, sampled profiles", new, rows)
