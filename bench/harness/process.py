"""Start programs, and turn their failures into one readable error."""

import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Arg = str | Path


class BenchError(Exception):
    """A failure that is shown to the user without a traceback."""


@dataclass(frozen=True)
class Command:
    args: Sequence[Arg]
    cwd: Path | None = None
    env: Mapping[str, str] | None = None

    def __str__(self) -> str:
        return shlex.join(map(str, self.args))

    def under(self, *launcher: Arg) -> "Command":
        return Command([*launcher, *self.args], self.cwd, self.env)

    def failure(self, status: int, messages: str) -> BenchError:
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        tail = "".join(f"\n  {line[:300]}" for line in messages.splitlines()[-12:])
        return BenchError(f"{Path(self.args[0]).name} {how}\n  $ {self}{tail}")

    def run(self, log: Path | None = None) -> str:
        """Return the standard output; keep the standard error in `log`."""
        try:
            result = subprocess.run(self.args, cwd=self.cwd, env=self.env, errors="replace",
                                    stdin=subprocess.DEVNULL, capture_output=True)
        except OSError as error:
            raise BenchError(f"cannot run {self.args[0]}: {error.strerror}") from error
        if result.returncode != 0:
            raise self.failure(result.returncode, result.stderr or result.stdout)
        if log:
            log.write_text(result.stderr)
        return result.stdout


def run(*args: Arg, cwd: Path | None = None, log: Path | None = None) -> str:
    return Command(args, cwd).run(log)


def progress(message: str) -> None:
    print(f"bench: {message}", file=sys.stderr, flush=True)
