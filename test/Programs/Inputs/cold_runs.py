"""Runs a program that is linked at a fixed address, and lists what it executes in cold parts.
Valgrind does not name functions outside .text, so this goes by their addresses.

usage: cold_runs.py PROGRAM
"""

import re
import subprocess
import sys
from pathlib import Path

program = Path(sys.argv[1]).resolve()
subprocess.run(["valgrind", "-q", "--tool=callgrind", "--callgrind-out-file=run",
                "--dump-instr=yes", "--compress-pos=no", program],
               check=True, stdout=subprocess.DEVNULL)
ran = {int(address, 16) for address in re.findall(r"^(0x\w+) ", Path("run").read_text(), re.M)}
symbols = subprocess.check_output(["llvm-nm", "-S", program], text=True)
entered = [name for start, size, name in re.findall(r"^(\w+) (\w+) [tT] (\S+)$", symbols, re.M)
           if not ran.isdisjoint(range(int(start, 16), int(start, 16) + int(size, 16)))]
assert "main" in entered, "the addresses are not those of the symbols"
print("cold parts that ran:", *[name for name in entered if name.endswith(".cold")] or ["none"])
