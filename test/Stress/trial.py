"""One program under random profiles: it compiles, verifies, and prints what it printed."""

import re
import shlex
import subprocess
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from random_profiles import random_profile, read_functions, with_names_mixed_up

Arg = str | Path


class Failure(Exception):
    pass


class Unusable(Exception):
    """The program is of no use as a test, even without the plugin."""


def run(*command: Arg, seconds: float = 900, cwd: Path | None = None) -> tuple[str, str]:
    """Return stdout and stderr."""
    line = shlex.join(map(str, command))
    try:
        result = subprocess.run(command, capture_output=True, errors="replace", timeout=seconds,
                                stdin=subprocess.DEVNULL, cwd=cwd)
    except subprocess.TimeoutExpired as error:
        raise Failure(f"$ {line}\ndid not finish in {seconds} s") from error
    if result.returncode != 0:
        messages = [each for each in (result.stderr or result.stdout).splitlines()
                    if not each.startswith("remark:")]
        raise Failure("\n".join([f"$ {line}", *messages[-15:], f"status {result.returncode}"]))
    return result.stdout, result.stderr


@dataclass
class Program:
    module: Path
    # The module that profiles are taken from. It behaves alike, but may be optimised otherwise.
    profiled: Path
    target: str = "x86_64"
    level: str = "-O2"  # As llc spells it.
    linker: Sequence[str] = ("clang",)
    has_debug_info: bool = False
    runs: bool = True
    arguments: Sequence[Arg] = ()
    cwd: Path | None = None
    seconds: float = 60  # What the run may take without a profile.


@dataclass
class Trial:
    plugin: Path
    program: Program
    directory: Path
    random: Random
    tally: Counter[str] = field(default_factory=Counter)

    def compile(self, module: Path, name: str, *flags: Arg) -> str:
        return run("llc", f"-mtriple={self.program.target}-linux-gnu", self.program.level,
                   "-relocation-model=pic", "-function-sections", "-filetype=obj", *flags,
                   module, "-o", self.directory / f"{name}.o")[1]

    def link(self, name: str) -> Path:
        run(*self.program.linker, self.directory / f"{name}.o", "-o", self.directory / name)
        return self.directory / name

    def output(self, executable: Path, seconds: float) -> str:
        if not self.program.runs:
            return ""
        emulator = ("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu")
        return run(*(emulator if self.program.target == "aarch64" else ()), executable,
                   *self.program.arguments, seconds=seconds, cwd=self.program.cwd)[0]

    def require_stock_compiles(self, module: Path) -> None:
        try:
            self.compile(module, "stock", "-verify-machineinstrs")
            self.link("stock")
        except Failure as error:
            raise Unusable("LLVM fails on it without the plugin") from error

    def build(self, module: Path, name: str, *flags: Arg) -> tuple[Path, str]:
        try:
            messages = self.compile(module, name, f"-load-pass-plugin={self.plugin}",
                                    "-basic-block-address-map", *flags)
            return self.link(name), messages
        except Failure:
            self.require_stock_compiles(module)
            raise

    def check_debug_info(self, executable: Path) -> None:
        try:
            run("llvm-dwarfdump", "--verify", "--quiet", executable)
            self.tally["files with verified debug info"] += 1
        except Failure as ours:
            self.compile(self.program.module, "stock", "-basic-block-sections=all")
            try:
                run("llvm-dwarfdump", "--verify", "--quiet", self.link("stock"))
            except Failure:
                self.tally["files whose debug info fails under stock splitting too"] += 1
            else:
                raise ours

    def perform(self, profiles: int) -> None:
        random, program = self.random, self.program
        plain, _ = self.build(program.profiled, "plain", "-emit-bb-hash",
                              "-pgo-analysis-map=br-prob")
        try:
            expected = self.output(plain, program.seconds)
        except Failure as error:
            raise Unusable("it does not run to its end without a profile") from error
        functions = read_functions(
            run("llvm-readobj", "--elf-output-style=JSON", "--bb-addr-map", plain)[0])

        first = random.randrange(6)
        for number in range(first, first + profiles):
            profile = self.directory / f"{number}.prof"
            profile.write_text(random_profile(functions, random))
            flags = [f"-basic-block-sections={profile}", "-verify-machineinstrs",
                     "-pass-remarks=stalemate", f"-stalemate-min-matched={random.choice((0, 5))}"]
            if number % 2:
                run("stalemate", "convert", "--binary", plain, "-o", profile, profile)
            if number % 6 == 0:
                flags.append("-propeller-match-bbid")
            profile.write_text(with_names_mixed_up(profile.read_text(), random))

            executable, remarks = self.build(program.module, f"laid-out-{number}", *flags)
            if self.output(executable, 30 * program.seconds) != expected:
                raise Failure(f"{executable} and {plain} print different things")
            if program.has_debug_info:
                self.check_debug_info(executable)
            self.tally["profiles"] += 1
            self.tally["functions laid out"] += len(re.findall("^remark:", remarks, re.MULTILINE))
