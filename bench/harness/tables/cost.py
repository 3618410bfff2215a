"""What the plugin costs: the size of its section, and llc's time and memory."""

from collections.abc import Callable
from functools import partial

from .. import methods, profiles, timing
from ..build import Binary, Codegen, build
from ..context import Context
from ..elf import Elf
from ..markdown import print_table
from ..options import Options
from ..program import Program


def _sizes(ctx: Context, program: Program) -> list[str]:
    elf = Elf(profiles.fingerprinted_binary(ctx, program).path)
    address_map, ours = elf.size_of(".llvm_bb_addr_map"), elf.size_of(".stalemate")
    code = sum(section.size for section in elf.code_sections())
    return [str(program), f"{code:,}", f"{address_map:,}", f"{ours:,}", f"{ours / address_map:.2f}"]


def _compile_costs(ctx: Context, options: Options, new: Program, old: Program) -> None:
    plain, mapped = "Plain llc", "Address map and hashes"
    # Row name, label, the build that it is compared with, how to build it.
    rows: list[tuple[str, str, str, Callable[[], Binary]]] = [
        ("idle", "Plugin, no profile", plain,
         lambda: build(ctx, new, Codegen(plugin=ctx.product.plugin))),
        ("fresh", "Fresh Propeller", plain, partial(methods.clusters, ctx, new, new)),
        ("llvm", "LLVM's pass", plain, partial(methods.llvm_pass, ctx, new, old)),
        ("hashes", "Stalemate, LLVM's hashes", plain,
         partial(methods.stalemate_hashes, ctx, new, old)),
        ("no-early", "Stalemate, without early publishing", plain,
         partial(methods.stalemate_exact, ctx, new, old, "-stalemate-early=0")),
        ("stalemate", "Stalemate", plain, partial(methods.stalemate_exact, ctx, new, old)),
        ("recording", "Address map, hashes and fingerprints", mapped,
         partial(profiles.fingerprinted_binary, ctx, new)),
    ]
    rows = [row for row in rows if options.wants(row[0])]
    if not rows:
        return
    if any(against == mapped for _, _, against, _ in rows):
        rows.insert(-1, ("", mapped, plain, partial(profiles.stock_binary, ctx, new)))
    rows.insert(0, ("", plain, plain, partial(methods.no_profile, ctx, new)))
    commands = {label: command for _, label, _, make in rows if (command := make().compile)}
    runs = timing.side_by_side(commands, options.compile_pairs, f"llc on {new}")
    print_table(
        f"llc on {new}, profile from {old.release.version}",
        ["Build", "Against", "CPU seconds", "Time ratio", "Peak MB", "Memory ratio"],
        [[label, against, f"{timing.seconds(runs[label]):.2f}",
          timing.paired_ratio(runs[label], runs[against]), f"{timing.megabytes(runs[label]):.0f}",
          f"{timing.megabytes(runs[label]) / timing.megabytes(runs[against]):.3f}"]
         for _, label, against, _ in rows], text_columns=2)


def run(ctx: Context, options: Options) -> None:
    if options.wants("size"):
        print_table("Section sizes, in bytes",
                    ["Program", "Code", "Address map with hashes", "`.stalemate`", "Ratio"],
                    [_sizes(ctx, Program(subject, subject.newest))
                     for subject in options.subjects(default_all=True)])
    if options.times_compiles:
        for subject in options.subjects():
            for old in options.old_programs(subject):
                _compile_costs(ctx, options, Program(subject, subject.newest), old)
