"""Usage: instructions.py LIMIT PLAIN OURS [ARGUMENT...]

Fails if the program OURS executes more than LIMIT times the instructions of PLAIN.
"""

import re
import subprocess
import sys


def instructions(program, arguments):
    run = subprocess.run(["valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null",
                          program, *arguments], check=True, capture_output=True, text=True)
    return int(re.search(r"Collected : (\d+)", run.stderr)[1])


limit = float(sys.argv[1])
plain, ours = (instructions(program, sys.argv[4:]) for program in sys.argv[2:4])
if ours > limit * plain:
    sys.exit(f"{ours:,} instructions, which is {ours / plain:.3f} times {plain:,}")
