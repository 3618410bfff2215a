"""Usage: same-code.py FLAG...

Builds the corpus with these flags, once plainly and once with compile.rsp and
link.rsp, and fails if the machine code differs. It names the functions that do.
"""

import difflib
import pathlib
import re
import subprocess
import sys

CORPUS = pathlib.Path(__file__).parent
SOURCES = {"loops.c": "-std=c17", "objects.cpp": "-std=c++20"}
# What Stalemate's flags switch on in the stock compiler and linker.
PLAIN_COMPILE = ["-ffunction-sections", "-fbasic-block-address-map"]
PLAIN_LINK = ["-fuse-ld=lld", "-Wl,--build-id,-z,keep-text-section-prefix",
              "-Wl,--lto-basic-block-address-map"]


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def disassembly(name, compile_flags, link_flags):
    """Returns each function's lines, with the bytes and the relocations."""
    flags = sys.argv[1:]
    files = [f"{name}-{source}.o" for source in SOURCES]
    for (source, standard), file in zip(SOURCES.items(), files):
        run("clang", *flags, *compile_flags, standard, "-c", CORPUS / source, "-o", file)
    if any(flag.startswith("-flto") for flag in flags):
        run("clang", *flags, *link_flags, "-shared", "-nostdlib", *files, "-o", f"{name}.so")
        files = [f"{name}.so"]
    text = "".join(run("llvm-objdump", "-dr", "--no-leading-addr", file) for file in files)
    functions = re.findall(r"^<(.+)>:\n((?:.+\n)+)", text, re.MULTILINE)
    return {symbol: body.splitlines() for symbol, body in functions}


plain = disassembly("plain", PLAIN_COMPILE, PLAIN_LINK)
ours = disassembly("ours", ["@compile.rsp"], ["@link.rsp"])
assert len(plain) >= 40, "the disassembly was not understood"
changed = [symbol for symbol in {**plain, **ours} if plain.get(symbol) != ours.get(symbol)]
if changed:
    first = changed[0]
    print(*difflib.unified_diff(plain.get(first, []), ours.get(first, []),
                                f"{first}, plain", f"{first}, ours", lineterm=""), sep="\n")
    sys.exit(f"{len(changed)} of {len(plain)} functions differ: {' '.join(changed)}")
