"""Derive what branch-recording hardware would have sampled, from a real execution trace."""

import functools
from itertools import pairwise
from pathlib import Path

from . import qemu
from .build import Binary, image
from .context import Context
from .disassembly import disassemble
from .elf import Elf
from .subjects import TRAINING_SEED

_DEPTH = 32  # As on Skylake and later.
_PID = 1000
_PAGE = 4096


def _mmap_event(executable: Path) -> str:
    sections = Elf(executable).code_sections()
    slack = sections[0].address % _PAGE
    start, offset = sections[0].address - slack, sections[0].offset - slack
    length = -(-(sections[-1].address + sections[-1].size - start) // _PAGE) * _PAGE
    return (f" {_PID} PERF_RECORD_MMAP2 {_PID}/{_PID}: [{start:#x}({length:#x}) @ {offset:#x} "
            f"00:00 0 0]: r-xp {executable}\n")


def derive(ctx: Context, binary: Binary) -> Path:
    """Return text like that of `perf script --show-mmap-events -F pid,brstack`."""
    windows = qemu.record(ctx, binary, TRAINING_SEED) / "windows"
    executable = image(ctx, binary)

    def make(out: Path) -> None:
        code = disassemble(ctx.llvm, executable)

        @functools.cache
        def entry(block: str, following: str) -> str | None:
            source = int(block, 16)
            # Outside the program, the block's start stands in for its last instruction.
            if source in code:
                addresses, branched = qemu.walk(code, source, int(following, 16))
                if not branched:
                    return None
                source = addresses[-1]
            return f"{source:#x}/0x{following}/P/-/-/0"

        with windows.open() as lines, (out / "stacks.txt").open("w") as text:
            text.write(_mmap_event(executable))
            for line in lines:
                taken = [each for pair in pairwise(line.split()) if (each := entry(*pair))]
                text.write(f" {_PID} {'  '.join(reversed(taken[-_DEPTH:]))}\n")

    key = [windows, executable, Path(__file__), Path(qemu.__file__)]
    return ctx.cache.entry("stacks", key, make, f"{binary.program}: branch stacks") / "stacks.txt"
