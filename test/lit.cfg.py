"""Configures lit. Directories named Inputs hold what tests read, not tests."""

# flake8: noqa: F821 (lit defines `config`)
import os
import shlex
import shutil

import lit.formats

config.name = "Stalemate"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mir", ".ll", ".c", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.join(config.source_dir, "test")
config.test_exec_root = os.path.join(config.build_dir, "test")

config.environment["PATH"] = os.pathsep.join(
    [os.path.join(config.build_dir, "bin"), config.llvm_tools_dir, os.environ["PATH"]]
)

plugin = os.path.join(config.build_dir, "lib", "Stalemate.so")
sample_dir = os.path.join(config.source_dir, "..", "shared", "data")
config.substitutions += [
    ("%plugin", shlex.quote(plugin)),
    ("%llc", f"llc -load-pass-plugin {shlex.quote(plugin)} -verify-machineinstrs"),
    ("%{build}", shlex.quote(config.build_dir)),
    ("%{source}", shlex.quote(config.source_dir)),
    ("%{samples}", shlex.quote(sample_dir)),
    ("%{llvm-dir}", shlex.quote(config.llvm_dir)),
    ("%{python}", shlex.quote(config.python)),
    ("%{a64}", "--target=aarch64-linux-gnu -fuse-ld=lld"),
    ("%{qemu}", "qemu-aarch64 -L /usr/aarch64-linux-gnu"),
]

if os.path.isdir(sample_dir):
    config.available_features.add("samples")
if shutil.which("qemu-aarch64") and os.path.isdir("/usr/aarch64-linux-gnu"):
    config.available_features.add("aarch64-run")
for program in ["valgrind", "perf", "ccache", "dot", "chromium", "csmith"]:
    if shutil.which(program):
        config.available_features.add(program)
