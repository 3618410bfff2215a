"""Record a training run with `stalemate record --bursts`."""

import re
from collections.abc import Callable
from pathlib import Path

from . import profiles
from .build import Binary
from .context import Context
from .process import Arg, BenchError
from .subjects import TRAINING_SEED

COUNTS = (1_000, 10_000)
_ROUNDS_FACTOR = 10
_BURST = re.compile(r"\d+ bursts:")


def collect(binary: Binary, record: Callable[[Path], object], out: Path) -> None:
    """Call `record` again and again, until `out` has a bursts.txt with enough for every row."""
    taken = 0
    with (out / "bursts.txt").open("w") as joined:
        while taken < max(COUNTS):
            record(out / "part")
            text = (out / "part").read_text()
            if not _BURST.search(text):
                raise BenchError(f"no burst was taken of {binary.path}")
            taken += len(_BURST.findall(text))
            joined.write(text)
    (out / "part").unlink()


def _record(ctx: Context, binary: Binary) -> Path:
    program = binary.program
    command = program.command(binary.path, TRAINING_SEED, program.subject.rounds * _ROUNDS_FACTOR)

    def make(out: Path) -> None:
        collect(binary, lambda samples: command.under(
            ctx.recorder.tool, "record", "--bursts", "--save-samples", samples, "--"
        ).run(out / "record.log"), out)

    key: list[Arg] = [ctx.recorder.tool, binary.path, *program.run_inputs(TRAINING_SEED),
                      f"{max(COUNTS)} {_ROUNDS_FACTOR}"]
    return ctx.cache.entry("bursts", key, make, f"{program}: taking bursts") / "bursts.txt"


def profile(ctx: Context, binary: Binary, count: int) -> Path:
    return profile_from(ctx, binary, _record(ctx, binary), count)


def profile_from(ctx: Context, binary: Binary, recording: Path, count: int) -> Path:
    """Return the profile of that many bursts, spread evenly over the recording."""
    def make(out: Path) -> None:
        lines = recording.read_text().splitlines(keepends=True)
        bursts = [index for index, line in enumerate(lines) if _BURST.match(line)]
        dropped = set(bursts) - {bursts[each * len(bursts) // count] for each in range(count)}
        # A hundred megabytes, which need not be kept twice.
        with ctx.cache.scratch() as scratch:
            (scratch / "bursts.txt").write_text(
                "".join(line for index, line in enumerate(lines) if index not in dropped))
            (out / "app.prof").symlink_to(
                profiles.convert(ctx, binary.path, scratch / "bursts.txt"))

    key: list[Arg] = [ctx.recorder.tool, binary.path, recording, str(count)]
    return (ctx.cache.entry("bursts", key, make) / "app.prof").resolve()
