"""Profiles from another kind of build: optimised already, or with other flags."""

from functools import partial

from .. import methods, profiles
from ..build import Binary
from ..comparison import Row, compare
from ..context import Context
from ..options import Options
from ..program import Program, Variant

# Row name, title, the profiled build, the optimised build.
_CHANGES = (
    ("O3", "`-O2` to `-O3`", Variant(), Variant(level="-O3")),
    ("non-pie", "PIE to non-PIE", Variant(pie_link=True), Variant(pie_code=False)),
    ("thinlto", "no LTO to ThinLTO", Variant(), Variant(thin_lto=True)),
)


def _from_optimised(ctx: Context, new: Program, old: Program) -> Binary:
    shipped = methods.stalemate(ctx, old, profiles.with_fingerprints(ctx, old), address_map=True)
    return methods.stalemate(ctx, new, profiles.exact(ctx, shipped))


def run(ctx: Context, options: Options) -> None:
    for subject in options.subjects():
        new = Program(subject, subject.newest)
        for old in options.old_programs(subject):
            source = old.release.version
            compare(ctx, options, f"{new}, profiled after optimising", new, [
                Row("optimised", "Stalemate", source,
                    partial(methods.stalemate_exact, ctx, new, old)),
                Row("optimised", "Stalemate", f"{source}, optimised",
                    partial(_from_optimised, ctx, new, old))])
            for name, title, before, after in _CHANGES:
                target = new.but(after)
                compare(ctx, options, f"{new}, {title}", target, [
                    # The same object code, but linked where the harness can read its calls.
                    Row(f"{name}-llvm", "LLVM's pass", source,
                        partial(methods.llvm_pass, ctx, target, old)),
                    Row(f"{name}-stalemate", "Stalemate", source,
                        partial(methods.stalemate_exact, ctx, target, old.but(before)))])
