"""On top of instrumented PGO, with and without early publishing.

Each release is compiled with its own fresh PGO profile, so only the block profile is stale.
"""

from functools import partial

from .. import methods
from ..comparison import Row, compare
from ..context import Context
from ..options import Options
from ..program import Program, Variant


def run(ctx: Context, options: Options) -> None:
    variant = Variant(pgo=True)
    for subject in options.subjects():
        new = Program(subject, subject.newest, variant)
        rows = []
        for old in options.old_programs(subject):
            source = old.release.version
            build = partial(methods.stalemate_exact, ctx, new, old.but(variant))
            rows += [Row("stalemate", "Stalemate", source, build),
                     Row("override-pgo", "Publishing early over PGO's weights", source,
                         partial(build, "-stalemate-override-pgo"))]
        compare(ctx, options, f"{new}, every build with instrumented PGO", new, rows)
