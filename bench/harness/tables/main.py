"""Stalemate beside its peers, with exact profiles of older releases."""

from functools import partial

from .. import bolt, methods
from ..build import Binary
from ..comparison import Row, compare
from ..context import Context
from ..options import Options
from ..program import Program


def _bolt(ctx: Context, new: Program, old: Program) -> Binary:
    return bolt.optimise(ctx, new, bolt.exact_profile(ctx, old))


def run(ctx: Context, options: Options) -> None:
    for subject in options.subjects(default_all=True):
        new = Program(subject, subject.newest)
        fresh_bolt = Row("bolt", "Fresh BOLT", new.release.version, partial(_bolt, ctx, new, new))
        rows = [fresh_bolt]
        for old in options.old_programs(subject, *(each.version for each in subject.releases)):
            source = old.release.version
            if old != new:
                rows += [Row("clusters", "Stale `c` lines", source,
                             partial(methods.clusters, ctx, new, old)),
                         Row("bolt", "BOLT", source, partial(_bolt, ctx, new, old), fresh_bolt)]
            rows += [Row("llvm", "LLVM's pass", source, partial(methods.llvm_pass, ctx, new, old)),
                     Row("hashes", "Stalemate, LLVM's hashes", source,
                         partial(methods.stalemate_hashes, ctx, new, old)),
                     Row("stalemate", "Stalemate", source,
                         partial(methods.stalemate_exact, ctx, new, old))]
        compare(ctx, options, str(new), new, rows)
