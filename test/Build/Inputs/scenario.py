"""Takes a CMake project through a profile's life, with every cache switched on.

usage: scenario.py STALEMATE_BUILD SCRATCH GENERATOR [LTO_FLAG]
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

product, scratch, generator, *lto = sys.argv[1:]
shutil.rmtree(scratch, ignore_errors=True)
root = Path(scratch)
source, build, prefix = root / "the source", root / "the build", root / "the prefix"
profile = source / 'perf "1,2"' / "it's.prof"
programs = {"app": build / "app", "shared": build / "libshared.so"}
os.environ["CCACHE_DIR"] = str(root / "ccache")


def run(*command):
    done = subprocess.run(command, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert done.returncode == 0, f"{command}\n{done.stdout}"
    return done.stdout


def make():
    return run("cmake", "--build", build)


def record(arm, path):
    run("stalemate", "record", "--exact", "-o", path, "--", programs["app"], arm)


def cold_call(program, function):
    listing = run("llvm-objdump", f"--disassemble-symbols={function}.cold", program)
    return re.findall(r"<(puts|printf)@plt>", listing)


def expect_cold(*calls):
    for program, function in [(programs["app"], "main"), (programs["app"], "inArchive"),
                              (programs["shared"], "inShared")]:
        assert cold_call(program, function) == list(calls), (function, calls)
    assert cold_call(build / "bystander", "inArchive") == list(calls)
    assert run(programs["app"], "left") == "left\n" * 3
    assert run(programs["app"], "right") == "right 0\nright 0\nright 2\n"


def cache_entries():
    return len(list((root / "thinlto").glob("llvmcache-*")))


shutil.copytree(Path(__file__).parent / "project", source)
profile.parent.mkdir()
run("cmake", "--install", product, "--prefix", prefix)
flags = " ".join(["-O2", "-Werror", *lto])
link_flags = f"-fuse-ld=lld '-Wl,--thinlto-cache-dir={root}/thinlto'"
run("cmake", "-S", source, "-B", build, "-G", generator, f"-DCMAKE_PREFIX_PATH={prefix}",
    "-DMORE=MIN_MATCH;90",
    *(f"-DCMAKE_{language}_{setting}" for language in ("C", "CXX")
      for setting in (f"FLAGS={flags}", "COMPILER_LAUNCHER=ccache", "COMPILER_WORKS=ON")),
    *(f"-DCMAKE_{kind}_LINKER_FLAGS={link_flags}" for kind in ("EXE", "SHARED")))

print("Without a profile, the build is ready to be profiled.")
assert "does not exist yet" in make()
expect_cold()
record("right", root / "right.prof")

print("The profile appears.")
record("left", profile)
make()
expect_cold("printf")
first = programs["app"].read_bytes()
assert (cache_entries() > 0) == (lto == ["-flto=thin"])

print("Nothing has changed but a time stamp.")
profile.touch()
assert not re.search("Building|Linking", make())

print("A profile that is older than the build takes its place.")
profile.rename(root / "left.prof")
(root / "right.prof").rename(profile)
make()
expect_cold("puts")
report = json.loads(run("stalemate", "report", "--json", "--profile", profile,
                        *(f"--binary={path}" for path in programs.values())))
assert report["matched_percent"] == 100
assert [row["linked_as_planned"] for row in report["functions"]] == [True] * 3

print("The first comes back, out of the caches.")
entries = cache_entries()
run("ccache", "--zero-stats")
(root / "left.prof").rename(profile)
make()
assert programs["app"].read_bytes() == first
assert "cache_miss\t0" in run("ccache", "--print-stats") and cache_entries() == entries

print("The plugin changes.")
with open(prefix / "lib" / "Stalemate.so", "ab") as plugin:
    plugin.write(b"\0")
make()
assert "cache_miss\t3" in run("ccache", "--print-stats")
assert (cache_entries() > entries) == (lto == ["-flto=thin"])
expect_cold("printf")

print("The profile goes.")
profile.unlink()
make()
expect_cold()
