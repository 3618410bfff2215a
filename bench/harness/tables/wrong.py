"""What a profile of other code costs, against having none."""

from collections.abc import Callable
from pathlib import Path

from .. import methods, profiles
from ..build import Binary
from ..comparison import Row, compare
from ..context import Context
from ..options import Options
from ..program import Program
from ..wrong_profiles import with_foreign_hashes, with_unrelated_bodies

Source = Callable[[Context, Program], Path]


def _spoiled(ctx: Context, old: Program, source: Source, spoil: Callable[[str], str]) -> Path:
    return ctx.cache.text("app.prof", spoil(source(ctx, old).read_text()))


def rows(ctx: Context, new: Program, old: Program) -> list[Row]:
    def row(name: str, label: str, method: Callable[[Context, Program, Path], Binary],
            source: Source, spoil: Callable[[str], str], how: str) -> Row:
        return Row(name, label, f"{old.release.version}, {how}",
                   lambda: method(ctx, new, _spoiled(ctx, old, source, spoil)))

    unrelated = with_unrelated_bodies, "unrelated bodies"
    foreign = with_foreign_hashes, "another compiler's hashes"
    hashes, fingerprints = profiles.with_hashes, profiles.with_fingerprints
    return [
        row("bodies-llvm", "LLVM's pass", methods.match_infer, hashes, *unrelated),
        row("bodies-hashes", "Stalemate, LLVM's hashes", methods.stalemate, hashes, *unrelated),
        row("bodies-stalemate", "Stalemate", methods.stalemate, fingerprints, *unrelated),
        row("foreign-llvm", "LLVM's pass", methods.match_infer, hashes, *foreign),
        row("foreign-hashes", "Stalemate, LLVM's hashes", methods.stalemate, hashes, *foreign),
    ]


def run(ctx: Context, options: Options) -> None:
    for subject in options.subjects():
        new = Program(subject, subject.newest)
        compare(ctx, options, f"{new}, wrong profiles", new,
                [row for old in options.old_programs(subject) for row in rows(ctx, new, old)])
