"""The time and memory of `stalemate convert`: beside perf2bolt, and on 1 GB of text."""

from pathlib import Path

from .. import bolt, branch_stacks, perf, profiles, timing
from ..context import Context
from ..markdown import print_table
from ..options import Options
from ..process import Command
from ..program import Program

_TEXT_MEGABYTES = (100, 1000)


def _convert(ctx: Context, program: Program, recording: Path, scratch: Path) -> Command:
    binary = profiles.fingerprinted_binary(ctx, program)
    return Command([ctx.product.tool, "convert", "--binary", binary.path,
                    "-o", scratch / "app.prof", recording])


def _perf_data(ctx: Context, options: Options, program: Program, scratch: Path) -> None:
    binary = profiles.fingerprinted_binary(ctx, program)
    data = perf.record(ctx, binary)
    runs = timing.interleave({"perf2bolt": bolt.perf2bolt(ctx, binary, data, scratch / "fdata"),
                              "stalemate convert": _convert(ctx, program, data, scratch)},
                             options.compile_pairs, "conversion")
    print_table(f"Converting {perf.sample_count(data):,} samples of {program}",
                ["Tool", "CPU seconds", "Time ratio", "Peak MB"],
                [[name, f"{timing.seconds(each):.2f}", timing.paired_ratio(each, runs["perf2bolt"]),
                  f"{timing.megabytes(each):.0f}"] for name, each in runs.items()])


def _repeat_samples(source: Path, size: int, out: Path) -> None:
    with out.open("wb") as text, source.open("rb") as lines:
        text.write(lines.readline())  # The mapping.
        samples = lines.tell()
        while text.tell() < size:
            if not text.write(b"".join(lines.readlines(1 << 16))):
                lines.seek(samples)


def _long_text(ctx: Context, options: Options, program: Program, scratch: Path) -> None:
    stacks = branch_stacks.derive(ctx, profiles.fingerprinted_binary(ctx, program))
    commands = {}
    for size in _TEXT_MEGABYTES:
        text = scratch / f"{size}.txt"
        _repeat_samples(stacks, size * 10**6, text)
        commands[f"{size:,}"] = _convert(ctx, program, text, scratch)
    runs = timing.interleave(commands, options.compile_pairs, "conversion")
    print_table(f"Converting `perf script` text with branch stacks of {program}",
                ["Input MB", "CPU seconds", "Seconds per GB", "Peak MB"],
                [[name, f"{timing.seconds(each):.2f}", f"{timing.seconds(each) * 1000 / size:.1f}",
                  f"{timing.megabytes(each):.0f}"]
                 for size, (name, each) in zip(_TEXT_MEGABYTES, runs.items())], text_columns=0)


def run(ctx: Context, options: Options) -> None:
    for subject in options.subjects() if options.times_compiles else []:
        for name, table in (("perf-data", _perf_data), ("text", _long_text)):
            if options.wants(name):
                with ctx.cache.scratch() as scratch:
                    table(ctx, options, Program(subject, subject.newest), scratch)
