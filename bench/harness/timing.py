"""CPU time and peak memory, from paired runs. Never cached."""

import math
import os
import random
import statistics
import sys
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .process import Arg, Command, progress
from .tools import system_tool

# Student's t for a two-sided 95% interval, by degrees of freedom.
_T = {1: 12.71, 2: 4.30, 3: 3.18, 4: 2.78, 5: 2.57, 6: 2.45, 7: 2.36, 8: 2.31, 9: 2.26,
      12: 2.18, 15: 2.13, 19: 2.09, 29: 2.05, 59: 2.00}


@dataclass(frozen=True)
class Usage:
    seconds: float  # User plus system, children included.
    megabytes: float
    signal: int  # What killed it, or 0.


@dataclass(frozen=True)
class Ratio:
    """A geometric mean, and its 95% interval if there was more than one observation."""

    value: float
    interval: tuple[float, float] | None

    @staticmethod
    def of_logs(logs: Sequence[float]) -> "Ratio":
        mean = statistics.fmean(logs)
        if len(logs) == 1:
            return Ratio(math.exp(mean), None)
        t = _T[max(degrees for degrees in _T if degrees < len(logs))]
        margin = t * statistics.stdev(logs) / math.sqrt(len(logs))
        return Ratio(math.exp(mean), (math.exp(mean - margin), math.exp(mean + margin)))

    def __str__(self) -> str:
        bounds = " [{:.3f}, {:.3f}]".format(*self.interval) if self.interval else ""
        return f"{self.value:.3f}{bounds}"


def processor() -> str:
    """Virtual machines often give only a brand, so the family and model are added."""
    first = Path("/proc/cpuinfo").read_text().partition("\n\n")[0]
    facts = {name.strip(): value.strip()
             for name, _, value in (line.partition(":") for line in first.splitlines())}
    return f"{facts['model name']} (family {facts['cpu family']}, model {facts['model']})"


def one_core() -> list[Arg]:
    """Return a launcher that keeps a command on the core that all timed ones share."""
    return [system_tool("taskset", "util-linux"), "--cpu-list", str(max(os.sched_getaffinity(0)))]


def _usage(command: Command, may_be_killed: bool) -> Usage:
    launcher = command.under(sys.executable, "-I", "-S", Path(__file__).with_name("rusage.py"))
    with tempfile.NamedTemporaryFile("r", errors="replace") as log:
        status, seconds, kibibytes = launcher.run(Path(log.name)).split()
        if int(status) > 0 or (int(status) < 0 and not may_be_killed):
            raise command.failure(int(status), log.read())
    return Usage(float(seconds), int(kibibytes) * 1024 / 1e6, -int(status))


def interleave(commands: Mapping[str, Command], repeats: int, what: str,
               may_be_killed: bool = False) -> dict[str, list[Usage]]:
    """Run every command once a round, in a new order each time, so that drift hits all alike."""
    progress(f"timing {what}: {len(commands)} commands, {repeats} times each")
    results: dict[str, list[Usage]] = {name: [] for name in commands}
    shuffler = random.Random(0)
    for _ in range(repeats):
        for name in shuffler.sample(list(commands), len(commands)):
            if not any(run.signal for run in results[name]):
                results[name].append(_usage(commands[name], may_be_killed))
    return results


def side_by_side(commands: Mapping[str, Command], repeats: int,
                 what: str) -> dict[str, list[Usage]]:
    """Run all commands at once on one core. They have to take about equally long.

    A shared machine changes speed from second to second, by more than the differences that are
    looked for. Commands that take turns every few milliseconds all meet the same speed.
    """
    progress(f"timing {what}: {len(commands)} commands on one core, {repeats} times")
    pin = one_core()
    results: dict[str, list[Usage]] = {name: [] for name in commands}
    shuffler = random.Random(0)
    with ThreadPoolExecutor(len(commands)) as pool:
        for _ in range(repeats):
            started = {name: pool.submit(_usage, commands[name].under(*pin), False)
                       for name in shuffler.sample(list(commands), len(commands))}
            for name, run in started.items():
                results[name].append(run.result())
    return results


def seconds(runs: Sequence[Usage]) -> float:
    return statistics.median(run.seconds for run in runs)


def megabytes(runs: Sequence[Usage]) -> float:
    return statistics.median(run.megabytes for run in runs)


def paired_ratio(runs: Sequence[Usage], baseline: Sequence[Usage]) -> str:
    """Format the geometric mean of the rounds' time ratios, with its 95% interval."""
    if runs is baseline:
        return "1"
    logs = [math.log(run.seconds / base.seconds) for run, base in zip(runs, baseline, strict=True)]
    return str(Ratio.of_logs(logs))
