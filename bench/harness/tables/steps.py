"""Each optional step's share: the default build, less one step at a time."""

from functools import partial

from .. import methods
from ..comparison import Row, compare
from ..context import Context
from ..options import Options
from ..program import Program

_STEPS = {"early": "early publishing", "order-functions": "function order",
          "align-loops": "loop alignment", "split": "splitting"}


def run(ctx: Context, options: Options) -> None:
    for subject in options.subjects(default_all=True):
        new = Program(subject, subject.newest)
        rows = []
        for old in options.old_programs(subject):
            source, build = old.release.version, partial(methods.stalemate_exact, ctx, new, old)
            rows.append(Row("stalemate", "Stalemate", source, build))
            rows += [Row(f"no-{step}", f"Without {label}", source,
                         partial(build, f"-stalemate-{step}=0")) for step, label in _STEPS.items()]
            rows.append(Row("order-only", "Without all four", source,
                            partial(build, *(f"-stalemate-{step}=0" for step in _STEPS))))
        compare(ctx, options, f"{new}, step by step", new, rows)
