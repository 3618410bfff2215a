"""Exact counts of one run, whichever tool took them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from .disassembly import Instruction, Kind

OUTSIDE = 0  # Stands for every address that is not in the program's own code.


@dataclass
class Execution:
    code: dict[int, Instruction]
    output: str
    executed: Counter[int] = field(default_factory=Counter)
    transfers: Counter[tuple[int, int]] = field(default_factory=Counter)  # Jumps and calls.
    misses: Counter[int] | None = None

    def taken_branches(self) -> Counter[int]:
        """Count taken jumps by address. The instruction decides what is a jump, not the tracer."""
        taken = Counter({address: count for address, count in self.executed.items()
                         if self.code[address].kind is Kind.JUMP})
        for (source, _), count in self.transfers.items():
            if self.code[source].kind is Kind.CONDITIONAL:
                taken[source] += count
        return taken

    def calls(self) -> Counter[tuple[str, str]]:
        """Count calls and tail calls between the program's own functions."""
        calls: Counter[tuple[str, str]] = Counter()
        for (source, target), count in self.transfers.items():
            if target != OUTSIDE:
                caller, callee = self.code[source].function, self.code[target].function
                if caller != callee:
                    calls[caller, callee] += count
        return calls

    def fall_throughs(self) -> Iterator[tuple[Instruction, int]]:
        """Yield, by address, each instruction that led to the next one, and how often."""
        taken = self.taken_branches()
        for address, count in sorted(self.executed.items()):
            instruction = self.code[address]
            following = self.code.get(instruction.next)
            if instruction.kind is not Kind.RETURN and following \
                    and following.symbol == instruction.symbol:
                # A call may not return, and `rep` counts once for each repeat.
                if count := min(count - taken[address], self.executed[instruction.next]):
                    yield instruction, count
