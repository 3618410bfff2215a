"""A profile from x86-64, applied on AArch64 and counted under qemu."""

from functools import partial

from .. import methods
from ..comparison import Row, compare
from ..context import Context
from ..options import Options
from ..program import Program, Variant


def run(ctx: Context, options: Options) -> None:
    for subject in options.subjects():
        new = Program(subject, subject.newest, Variant(target="aarch64"))
        rows = [Row("stacks", "Stalemate", f"{new.release.version}, derived branch stacks",
                    partial(methods.stalemate_stacks, ctx, new, new))]
        for old in options.old_programs(subject):
            source = f"{old.release.version} on x86-64"
            rows += [Row("llvm", "LLVM's pass", source, partial(methods.llvm_pass, ctx, new, old)),
                     Row("stalemate", "Stalemate", source,
                         partial(methods.stalemate_exact, ctx, new, old))]
        compare(ctx, options, f"{new} on AArch64", new, rows)
