"""PostgreSQL as a server under pgbench, with only a socket in a private directory."""

import contextlib
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from . import bursts, callgrind, clang_build, postgresql
from .build import Binary
from .context import Context
from .postgresql import private_copy, unprivileged
from .process import Arg, BenchError, Command, progress, run
from .program import Program
from .subjects import MEASURING_SEED, TRAINING_SEED
from .timing import one_core

CLIENTS = 4
TRANSACTIONS = 1000  # Of each client.
_SCALE = "--scale=2"
_SETTINGS = ("--listen_addresses=", "--fsync=off", "--synchronous_commit=off", "--autovacuum=off",
             "--max_wal_size=1GB", "--min_wal_size=2MB", "--wal_init_zero=off",
             "--dynamic_shared_memory_type=mmap")
_RECORDING = ("--overhead=50", "--delay=0.5", "--duration=4")
_RECORDED_LOAD = "--time=5"
_START_SECONDS = 300


@dataclass
class Server:
    directory: Path
    pid: int
    seconds: float = 0  # The CPU time of all its processes, once it has stopped.

    def pgbench(self, *args: str) -> None:
        unprivileged(self.directory, "pgsql/bin/pgbench", f"--host={self.directory}",
                     f"--username={postgresql.USER}", *args, "postgres").run()

    def load(self, seed: int, length: str = f"--transactions={TRANSACTIONS}",
             clients: int = CLIENTS) -> None:
        self.pgbench("--no-vacuum", f"--client={clients}", f"--random-seed={seed}", length)


def _is_ready(directory: Path) -> bool:
    try:
        return "ready" in (directory / "data/postmaster.pid").read_text().split()
    except FileNotFoundError:
        return False


@contextlib.contextmanager
def _serving(directory: Path, executable: Path, launcher: Sequence[Arg] = (),
             **env: str) -> Iterator[Server]:
    """Run a server in a private copy, beside whose other programs `executable` is put."""
    installed = directory / "pgsql/bin" / executable.name
    shutil.copyfile(executable, installed)
    installed.chmod(0o755)
    command = unprivileged(directory, *launcher, installed, "-D", "data", "-k", directory,
                           *_SETTINGS, **env)
    log = directory / "server.log"
    with log.open("w") as output, subprocess.Popen(
            command.args, cwd=command.cwd, env=command.env, stdin=subprocess.DEVNULL,
            stdout=output, stderr=output) as process:
        server = Server(directory, process.pid)
        try:
            deadline = time.monotonic() + _START_SECONDS
            while process.poll() is None and not _is_ready(directory):
                if time.monotonic() > deadline:
                    raise BenchError(f"{executable} did not start in {_START_SECONDS} s")
                time.sleep(0.02)
            if process.returncode is not None:
                raise command.failure(process.returncode, log.read_text())
            yield server
        finally:
            if process.returncode is None:
                os.kill(process.pid, signal.SIGINT)  # A fast shutdown.
                _, status, usage = os.wait4(process.pid, 0)
                process.returncode = os.waitstatus_to_exitcode(status)
                server.seconds = usage.ru_utime + usage.ru_stime
    if process.returncode != 0:
        raise command.failure(process.returncode, log.read_text())


def _parts(ctx: Context, program: Program) -> list[Path]:
    """Return the installation, and a database with pgbench's tables."""
    home = clang_build.prepared(ctx, program, postgresql.RECIPE).home

    def make(out: Path) -> None:
        with private_copy(*home.iterdir()) as directory:
            executable = home / "pgsql/bin/postgres"
            with _serving(directory, executable) as server:
                server.pgbench("--initialize", _SCALE)
            # A second checkpoint lets go of the log, which every run would otherwise copy.
            with _serving(directory, executable):
                pass
            shutil.copytree(directory / "data", out / "data")

    entry = ctx.cache.entry("pgbench", [str(home), _SCALE, *_SETTINGS], make,
                            f"{program}: pgbench's tables")
    return [home / "pgsql", entry / "data"]


def _key(binary: Binary, *more: Arg) -> list[Arg]:
    return [binary.path, f"pgbench {CLIENTS} {TRANSACTIONS}", _SCALE, *_SETTINGS, *more]


def burst_profile(ctx: Context, binary: Binary) -> Path:
    """Attach the recorder to a server that is under load."""
    def make(out: Path) -> None:
        with private_copy(*_parts(ctx, binary.program)) as directory, \
                _serving(directory, binary.path) as server, ThreadPoolExecutor(1) as pool:
            def record(samples: Path) -> None:
                load = pool.submit(server.load, TRAINING_SEED, _RECORDED_LOAD)
                run(ctx.recorder.tool, "record", "--bursts", f"-p={server.pid}", *_RECORDING,
                    "--save-samples", samples, log=out / "record.log")
                load.result()

            bursts.collect(binary, record, out)

    entry = ctx.cache.entry("bursts", _key(binary, ctx.recorder.tool, *_RECORDING), make,
                            f"{binary.program}: taking bursts of the server")
    return bursts.profile_from(ctx, binary, entry / "bursts.txt", max(bursts.COUNTS))


def raw_counters(ctx: Context, binary: Binary) -> Path:
    """Load a build with LLVM's counters. All its processes add theirs to one file."""
    def make(out: Path) -> None:
        with private_copy(*_parts(ctx, binary.program)) as directory:
            with _serving(directory, binary.path,
                          LLVM_PROFILE_FILE=f"{directory}/%m.profraw") as server:
                server.load(TRAINING_SEED)
            shutil.copyfile(next(directory.glob("*.profraw")), out / "app.profraw")

    return ctx.cache.entry("counters", _key(binary), make) / "app.profraw"


def _instructions(recording: Path) -> int:
    with recording.open(errors="replace") as lines:
        return next((int(line.split()[1]) for line in lines if line.startswith("summary:")), 0)


def exact_recording(ctx: Context, binary: Binary) -> Path:
    """Return callgrind's file for the process that serves a single client."""
    def make(out: Path) -> None:
        with private_copy(*_parts(ctx, binary.program)) as directory:
            launcher = callgrind.wrap(Command([]), directory / "callgrind.%p").args
            with _serving(directory, binary.path, launcher) as server:
                server.load(TRAINING_SEED, clients=1)
            shutil.copyfile(max(directory.glob("callgrind.*"), key=_instructions),
                            out / "callgrind.out")
        (out / "stdout").touch()

    return ctx.cache.entry("callgrind", _key(binary), make,
                           f"{binary.program}: callgrind on the server") / "callgrind.out"


def time_servers(ctx: Context, program: Program, executables: Mapping[str, Path],
                 repeats: int) -> dict[str, list[float]]:
    """Return the server's CPU seconds for each transaction. All servers share one core."""
    progress(f"timing {program} under pgbench: {len(executables)} servers, {repeats} times")
    parts = _parts(ctx, program)
    results: dict[str, list[float]] = {name: [] for name in executables}
    for _ in range(repeats):
        with contextlib.ExitStack() as stack, ThreadPoolExecutor(len(executables)) as pool:
            servers = {name: stack.enter_context(
                _serving(stack.enter_context(private_copy(*parts)), path, one_core()))
                for name, path in executables.items()}
            for load in [pool.submit(server.load, MEASURING_SEED) for server in servers.values()]:
                load.result()
        for name, server in servers.items():
            results[name].append(server.seconds / (CLIENTS * TRANSACTIONS))
    return results
