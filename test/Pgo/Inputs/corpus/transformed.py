"""Usage: transformed.py FLAG...

Compiles the corpus with these flags, and runs the checks that its comments hold.
"""

import pathlib
import subprocess
import sys

CORPUS = pathlib.Path(__file__).parent
SOURCES = {"loops.c": "-std=c17", "objects.cpp": "-std=c++20"}

flags = sys.argv[1:]
ir_prefixes = "IR,WIDE" if "-mavx2" in flags else "IR"
failed = False
for source, standard in SOURCES.items():
    for prefixes, output in (ir_prefixes, ["-emit-llvm"]), ("ASM", []):
        code = subprocess.run(["clang", *flags, standard, "-S", *output, CORPUS / source, "-o-"],
                              check=True, stdout=subprocess.PIPE).stdout
        check = subprocess.run(["FileCheck", CORPUS / source, f"--check-prefixes={prefixes}",
                                "--allow-unused-prefixes", "--dump-input=never"], input=code)
        failed |= check.returncode != 0
sys.exit(failed)
