"""What a profile of other code costs, against having none."""

from collections.abc import Callable

from .. import methods, profiles
from ..comparison import Row, compare
from ..context import Context
from ..options import Options
from ..program import Program
from ..subjects import SUBJECTS
from ..wrong_profiles import with_foreign_hashes, with_unrelated_bodies


def rows(ctx: Context, new: Program, old: Program) -> list[Row]:
    other = next(subject for subject in SUBJECTS if subject != new.subject)
    donor = Program(other, other.newest)

    def unrelated(source: profiles.Source) -> str:
        return with_unrelated_bodies(source(ctx, old).read_text(), source(ctx, donor).read_text())

    def foreign(source: profiles.Source) -> str:
        return with_foreign_hashes(source(ctx, old).read_text())

    def row(name: str, label: str, method: methods.Method, source: profiles.Source,
            spoil: Callable[[profiles.Source], str]) -> Row:
        how = f"bodies from {other.name}" if spoil is unrelated else "another compiler's hashes"
        return Row(name, label, f"{old.release.version}, {how}",
                   lambda: method(ctx, new, ctx.cache.text("app.prof", spoil(source))))

    hashes, fingerprints = profiles.with_hashes, profiles.with_fingerprints
    return [
        row("bodies-llvm", "LLVM's pass", methods.match_infer, hashes, unrelated),
        row("bodies-hashes", "Stalemate, LLVM's hashes", methods.stalemate, hashes, unrelated),
        row("bodies-stalemate", "Stalemate", methods.stalemate, fingerprints, unrelated),
        row("foreign-llvm", "LLVM's pass", methods.match_infer, hashes, foreign),
        row("foreign-hashes", "Stalemate, LLVM's hashes", methods.stalemate, hashes, foreign),
    ]


def run(ctx: Context, options: Options) -> None:
    for subject in options.subjects():
        new = Program(subject, subject.newest)
        compare(ctx, options, f"{new}, wrong profiles", new,
                [row for old in options.old_programs(subject) for row in rows(ctx, new, old)])
