"""Traces a freestanding program under qemu, and checks that every kind of input
derived from the trace converts to the counts that the trace itself gives.

usage: trace.py QEMU PROGRAM [BINARY...]

BINARY is what `convert` is given, by default PROGRAM.
"""

import json
import os
import random
import re
import shutil
import struct
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

# By function and block; with a second block, an edge.
Counts = Counter[tuple[str | int, ...]]
PAGE = 4096
JOINED_DEPTH = 31
KERNEL = 0xffffffff81000000
UNCONDITIONAL = ("jmp", "jmpq", "b", "br")


def run(*command: str | Path, **options: Any) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True,
                          **options).stdout


class Trace:
    def __init__(self, qemu: str, program: Path) -> None:
        self.program = program
        self.elf = json.loads(run("llvm-readobj", "--elf-output-style=JSON", "--bb-addr-map",
                                  "--file-headers", "--program-headers", program))[0]
        listing = re.findall(r"^ *([0-9a-f]+):\s+(\S+)",
                             run("llvm-objdump", "-d", "--no-show-raw-insn", program), re.M)
        self.opcode = {int(address, 16): name for address, name in listing}
        self.following = dict(pairwise(sorted(self.opcode)))

        log = program.with_suffix(".log")
        run(qemu, "-d", "exec,nochain", "-D", log, program,
            env=dict(os.environ, QEMU_SINGLESTEP="1", QEMU_ONE_INSN_PER_TB="1"))
        seen = [int(pc, 16) for pc in re.findall(r"\[\w+/(\w+)/", log.read_text())]
        log.unlink()
        self.bias = seen[0] - self.elf["ElfHeader"]["Entry"]
        # Each round of `rep` is traced.
        self.path = [b - self.bias for a, b in pairwise([0, *seen]) if a != b]
        self.taken = [(a, b) for a, b in pairwise(self.path) if self.is_taken(a, b)]

    def is_taken(self, source: int, target: int) -> bool:
        return self.following.get(source) != target or self.opcode[source] in UNCONDITIONAL

    def blocks(self) -> Iterator[tuple[str, int, int]]:
        """Those that do something. Branch relaxation adds some that only jump on."""
        for entry in self.elf["BBAddrMap"]:
            function = entry["Function"]
            for part in function["BB Ranges"]:
                for block in part["BB Entries"]:
                    address = part["Base Address"] + block["Offset"]
                    if block["Size"] and (self.opcode[address] != "b" or block["HasTailCall"]):
                        yield function["Name"], block["ID"], address

    def counts(self) -> Counts:
        """Follows the trace with a stack of the current block of each call."""
        starts = {address: (name, block) for name, block, address in self.blocks()}
        counts: Counts = Counter()
        stack = [("", 0)]
        for address in self.path:
            if here := starts.get(address):
                counts[here] += 1
                if stack[-1][0] == here[0] and here[1] != 0:
                    counts[*stack[-1], here[1]] += 1
                stack[-1] = here
            if self.opcode[address] in ("callq", "bl", "blr"):
                stack.append(("", 0))
            elif self.opcode[address] in ("retq", "ret"):
                stack.pop()
        return counts

    def segments(self) -> list[dict[str, Any]]:
        headers = [each["ProgramHeader"] for each in self.elf["ProgramHeaders"]]
        return [each for each in headers if each["Type"]["Name"] == "PT_LOAD"]

    def mappings(self) -> Iterator[tuple[int, int, int, bool]]:
        """The start, length and file offset of each, and whether it is executable."""
        for segment in self.segments():
            slack = segment["VirtualAddress"] % PAGE
            yield (segment["VirtualAddress"] - slack + self.bias,
                   -(-(segment["MemSize"] + slack) // PAGE) * PAGE,
                   segment["Offset"] - slack, bool(segment["Flags"]["Value"] & 1))

    def mmap_events(self) -> Iterator[str]:
        for start, length, offset, is_code in self.mappings():
            yield (f" 7 PERF_RECORD_MMAP2 7/7: [{start:#x}({length:#x}) @ {offset:#x} fe:00 1 0]: "
                   f"{'r-xp' if is_code else 'r--p'} {self.program}")

    def perf_data(self) -> bytes:
        """A file as `perf record -j any,u` writes it, whose stacks join up into the trace."""
        def record(kind: int, body: bytes) -> bytes:
            body += bytes(-len(body) % 8)
            return struct.pack("<IHH", kind, 2, len(body) + 8) + body

        name = bytes(self.program.resolve()) + b"\0"
        data = b"".join(record(10, struct.pack("<IIQQQ24xII", 7, 7, start, length, offset,
                                               5 if is_code else 1, 2) + name)
                        for start, length, offset, is_code in self.mappings())
        for first in range(0, len(self.taken), JOINED_DEPTH):
            stack = self.taken[first:first + JOINED_DEPTH + 1]
            entries = [(a + self.bias, b + self.bias) for a, b in reversed(stack)]
            if len(stack) > JOINED_DEPTH:
                entries[0] = (entries[0][0], KERNEL)  # Only ends a run: the next stack has it.
            data += record(9, struct.pack("<QIIQ", entries[0][0], 7, 7, len(entries))
                           + b"".join(struct.pack("<QQQ", a, b, 2) for a, b in entries))
        # Cycles; samples of IP, TID and BRANCH_STACK; any branch in user space.
        event = struct.pack("<IIQQQ40xQ", 0, 80, 0, 1000, 1 | 2 | 1 << 11, 1 | 8) + bytes(16)
        return struct.pack("<8s6Q48x", b"PERFILE2", 104, len(event), 104, len(event),
                           104 + len(event), len(data)) + event + data

    def stack(self, branches: list[tuple[int, int]], flag: str = "P") -> str:
        return " 7 " + "  ".join(f"{a + self.bias:#x}/{b + self.bias:#x}/{flag}/-/-/0"
                                 for a, b in reversed(branches))

    def sampled_stacks(self) -> list[str]:
        """Every window of 32 branches, in no order."""
        stacks = [self.stack(self.taken[max(end - 32, 0):end])
                  for end in range(1, len(self.taken) + 1)]
        random.Random(1).shuffle(stacks)
        return stacks

    def single_branches(self) -> Iterator[str]:
        """As Arm's SPE has them: one branch a sample, taken or not."""
        for a, b in pairwise(self.path):
            if self.is_taken(a, b):
                yield self.stack([(a, b)])
            elif re.match(r"j|b\.|[ct]bn?z", self.opcode[a]):
                yield self.stack([(a, b)], "PN")

    def pre_aggregated(self) -> Iterator[str]:
        base = self.segments()[0]["VirtualAddress"] if self.bias else 0
        ends = [source for source, _ in self.taken[1:]] + [self.path[-1]]
        traces = Counter((a, b, end) for (a, b), end in zip(self.taken, ends))
        for (a, b, end), count in traces.items():
            yield f"T {a - base:x} {b - base:x} {end - base:x} {count}"


def profile_counts(text: str) -> Counts:
    counts: Counts = Counter()
    for kind, *words in map(str.split, text.splitlines()):
        if kind == "f":
            name = words[0]
        elif kind == "g":
            for word in words:
                (block, count), *edges = [map(int, pair.split(":")) for pair in word.split(",")]
                counts[name, block] = count
                counts.update({(name, block, target): taken for target, taken in edges})
    return counts


def without_empty_blocks(counts: Counts, real: set[tuple[str, int]]) -> Counts:
    """Edges go on past the blocks that Trace.blocks leaves out."""
    onward = {key[:2]: key[2] for key in counts if len(key) == 3 and key[:2] not in real}
    result: Counts = Counter()
    for key, count in counts.items():
        while len(key) == 3 and (key[0], key[2]) in onward:
            key = (*key[:2], onward[key[0], key[2]])
        if key[:2] in real:
            result[key] += count
    return result


def main() -> None:
    qemu, program, *binaries = sys.argv[1:]
    trace = Trace(qemu, Path(program))
    truth = trace.counts()
    real = {(name, block) for name, block, _ in trace.blocks()}
    assert len(truth) > 40, "the program was not traced"

    def check(name: str, content: list[str] | bytes, scale: float = 1,
              tolerance: float = 0) -> None:
        Path("input").write_bytes(content if isinstance(content, bytes)
                                  else "\n".join(content).encode())
        profile = run("stalemate", "convert", "input",
                      *(f"--binary={path}" for path in binaries or [program]))
        found = without_empty_blocks(profile_counts(profile), real)
        for key in sorted({*truth, *found}, key=str):
            # No branch record tells how the program starts and ends.
            slack = truth[key] * tolerance + (1 if tolerance or key[0] == "_start" else 0)
            assert abs(found[key] / scale - truth[key]) <= slack, (name, key, found[key] / scale,
                                                                   truth[key])
        print(f"{name}: {len(truth)} counts agree")

    events = list(trace.mmap_events())
    check("one stack", [*events, trace.stack(trace.taken)])
    check("sampled stacks", [*events, *trace.sampled_stacks()], scale=31.5, tolerance=0.04)
    check("single branches", [*events, *trace.single_branches()])
    check("pre-aggregated", list(trace.pre_aggregated()))
    if shutil.which("perf"):
        check("perf.data", trace.perf_data())
    if os.environ.get("CALLGRIND_OUTPUT"):
        check("callgrind", Path(os.environ["CALLGRIND_OUTPUT"]).read_text().splitlines())


if __name__ == "__main__":
    main()
