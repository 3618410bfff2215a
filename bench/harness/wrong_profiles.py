"""Turn a good profile into one that describes other code."""

import hashlib
import re


def with_unrelated_bodies(profile: str) -> str:
    """Give each function the name of the next larger one, whose graph is the likeliest to pass."""
    header, *parts = re.split(r"^(f .*\n)", profile, flags=re.MULTILINE)
    names, bodies = parts[0::2], parts[1::2]
    order = sorted(range(len(names)), key=lambda index: len(bodies[index]))
    new_name = dict(zip(order, order[1:] + order[:1]))
    return header + "".join(names[new_name[index]] + body for index, body in enumerate(bodies))


def with_foreign_hashes(profile: str) -> str:
    """Imitate a compiler whose opcodes have other numbers.

    Equal lanes stay equal. The offset lane counts instructions and the opcode lane of an empty
    block is zero, whatever the numbering, so those two stay as they are.
    """
    def scramble(match: re.Match[str]) -> str:
        value = int(match[1], 16)
        result = value & 0xFFFF
        for shift in (16, 32, 48):
            if lane := value >> shift & 0xFFFF:
                digest = hashlib.sha256(f"{shift} {lane}".encode()).digest()
                result |= int.from_bytes(digest[:2], "little") << shift
        return f":{result:x}"

    return "".join(re.sub(r":([0-9a-fA-F]+)", scramble, line) if line.startswith("h") else line
                   for line in profile.splitlines(keepends=True))
