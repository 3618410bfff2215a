"""Trace a program under qemu-user, for exact counts on AArch64 and for branch stacks."""

from dataclasses import replace
from pathlib import Path

from .build import Binary, image
from .context import Context
from .disassembly import Instruction, Kind, disassemble
from .execution import OUTSIDE, Execution
from .process import Arg, run
from .tools import system_tool

_FILTER_SOURCE = Path(__file__).with_name("trace_filter.c")
_PAGE_BITS = 12


def _trace_filter(ctx: Context) -> Path:
    return ctx.cache.entry("trace-filter", [_FILTER_SOURCE], lambda out: run(
        ctx.llvm.tool("clang"), "-O2", _FILTER_SOURCE, "-o", out / "filter")) / "filter"


def record(ctx: Context, binary: Binary, seed: int) -> Path:
    """Return a directory with `pairs` and `windows` (see trace_filter.c) and `stdout`."""
    executable, target = image(ctx, binary), binary.program.variant.target

    def make(out: Path) -> None:
        command = binary.program.command(executable, seed).under(
            _trace_filter(ctx), out / "pairs", out / "windows",
            system_tool(f"qemu-{target}", "qemu-user"))
        if not binary.program.variant.is_native:
            command = replace(command, env={"QEMU_LD_PREFIX": f"/usr/{target}-linux-gnu"})
        (out / "stdout").write_text(command.run())

    key: list[Arg] = [executable, *binary.program.run_inputs(seed), _FILTER_SOURCE]
    return ctx.cache.entry("trace", key, make, f"{binary.program}: qemu trace")


def walk(code: dict[int, Instruction], block: int, following: int) -> tuple[list[int], bool]:
    """Return the instructions of a translation block, and whether the last one branched.

    The log has only where blocks start. One ends at its first branch, or earlier: at a page
    boundary, at `rep`, or when it grows too long.
    """
    addresses = [block]
    while (last := code[addresses[-1]]).kind is Kind.PLAIN and last.next:
        addresses.append(last.next)
    loops = last.target == following
    if following == block and not loops:
        return [block], False
    if following in addresses[1:] and (not loops or _starts_page(code[following])):
        return addresses[:addresses.index(following)], False
    return addresses, last.kind is not Kind.CONDITIONAL or following != last.next


def _starts_page(instruction: Instruction) -> bool:
    """Whether this is the first instruction with a byte in some page."""
    return (instruction.address - 1) >> _PAGE_BITS != (instruction.next - 1) >> _PAGE_BITS


def read(ctx: Context, binary: Binary, recording: Path) -> Execution:
    code = disassemble(ctx.llvm, binary.path)
    result = Execution(code, (recording / "stdout").read_text())
    for line in (recording / "pairs").read_text().splitlines():
        fields = line.split()
        block, following, count = int(fields[0], 16), int(fields[1], 16), int(fields[2])
        if block in code:
            addresses, branched = walk(code, block, following)
            for address in addresses:
                result.executed[address] += count
            if branched and code[addresses[-1]].kind is not Kind.RETURN:
                target = following if following in code else OUTSIDE
                result.transfers[addresses[-1], target] += count
    return result
