"""An executable's instructions, by how each passes control on."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from .process import run
from .tools import LLVM


class Kind(Enum):
    PLAIN = auto()
    JUMP = auto()
    CONDITIONAL = auto()
    CALL = auto()
    RETURN = auto()


@dataclass(slots=True)
class Instruction:
    address: int
    kind: Kind
    target: int | None  # Of a direct jump or call.
    symbol: str
    next: int = 0  # The following instruction's address; 0 at the end of a section.

    @property
    def function(self) -> str:
        """The symbol, less the suffix that splitting gives to a part of a function."""
        return _PART.sub("", self.symbol)


_PART = re.compile(r"(\.cold(\.\d+)?|\.warm|\.eh|\.__part\.\d+|\.org\.0)$")
_SYMBOL = re.compile(r"[0-9a-f]+ <(.*)>:")
_INSTRUCTION = re.compile(r" *([0-9a-f]+):\s+(?:(?:notrack|bnd|rep)\s+)?(\S+)(.*)")
_TARGET = re.compile(r"[^*#]*\b0x([0-9a-f]+) <|\s*\w+, #\w+, 0x([0-9a-f]+) <")
_KINDS = (
    (re.compile(r"jmp[lq]?|b|br"), Kind.JUMP),
    (re.compile(r"j[a-z]+|b\.[a-z]+|[ct]bn?z"), Kind.CONDITIONAL),
    (re.compile(r"call[lq]?|bl|blr"), Kind.CALL),
    (re.compile(r"ret[lq]?"), Kind.RETURN),
)


def disassemble(llvm: LLVM, executable: Path) -> dict[int, Instruction]:
    """Map addresses to x86-64 or AArch64 instructions. The PLT is not the program's own code."""
    listing = run(llvm.tool("llvm-objdump"), "-d", "--no-show-raw-insn", executable)
    code: dict[int, Instruction] = {}
    kinds: dict[str, Kind] = {}
    for section in listing.split("Disassembly of section ")[1:]:
        if section.startswith((".plt", ".iplt")):
            continue
        symbol, previous = "", None
        for line in section.splitlines():
            if match := _INSTRUCTION.match(line):
                address, mnemonic = int(match[1], 16), match[2]
                if mnemonic not in kinds:
                    kinds[mnemonic] = next((kind for pattern, kind in _KINDS
                                            if pattern.fullmatch(mnemonic)), Kind.PLAIN)
                target = None
                if kinds[mnemonic] is not Kind.PLAIN and (direct := _TARGET.match(match[3])):
                    target = int(direct[1] or direct[2], 16)
                if previous:
                    previous.next = address
                previous = code[address] = Instruction(address, kinds[mnemonic], target, symbol)
            elif match := _SYMBOL.match(line):
                symbol = match[1]
    return code
