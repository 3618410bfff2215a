"""Prints where the blocks of a linked program are, one line a part of a function:

    f in .text.hot: blocks 0 2 3; calls often
    f.cold in .text.split: blocks 1; calls rarely

usage: layout.py PROGRAM

Parts, blocks and callees are sorted, so that a test asserts no incidental order.
"""

import json
import re
import subprocess
import sys


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def describe(program):
    elf = json.loads(output("llvm-readobj", "--elf-output-style=JSON", "--bb-addr-map", program))
    blocks = {}
    for entry in elf[0].get("BBAddrMap", []):
        for part in entry["Function"]["BB Ranges"]:
            blocks[part["Base Address"]] = sorted(block["ID"] for block in part["BB Entries"])

    lines = []
    listing = output("llvm-objdump", "-d", "--no-show-raw-insn", program)
    for section, text in re.findall(r"section (\S+):\n(.*?)(?=Disassembly|\Z)", listing, re.S):
        for address, name, code in re.findall(r"^(\w+) <(\S+)>:\n((?:.+\n)*)", text, re.M):
            if ids := blocks.get(int(address, 16)):
                owner = name.split(".")[0]
                targets = re.findall(r"\t(?:call|j|b)\S*\t0x\w+ <([\w$.]+)(?:@plt)?>", code)
                callees = sorted({each for each in targets if each.split(".")[0] != owner})
                lines.append(f"{name} in {section}: blocks {' '.join(map(str, ids))}; "
                             f"calls {' '.join(callees) or 'nothing'}")
    return "\n".join(sorted(lines))


if __name__ == "__main__":
    print(describe(sys.argv[1]))
