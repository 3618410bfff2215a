"""Prepare PostgreSQL: an installation, and a small database for the workload."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .process import Arg, Command
from .recipes import Recipe, Tree
from .tools import WORKLOADS, system_tool

USER = "bench"
_NOBODY = 65534
_SCHEMA = WORKLOADS / "postgresql-schema.sql"
_CONFIGURE = ("--prefix=/pgsql", "--disable-rpath", "--without-icu", "--without-readline",
              "--without-zlib")
_INSTALLED = ("src/backend", "src/include/catalog", "src/backend/snowball", "src/timezone",
              "src/interfaces/libpq", "src/bin/initdb", "src/bin/pgbench", "src/pl/plpgsql")
_INITDB = ("--no-locale", "--encoding=UTF8", "--wal-segsize=1", "--no-sync", f"--username={USER}",
           "--auth-local=trust", "--auth-host=reject")


@contextlib.contextmanager
def private_copy(*parts: Path) -> Iterator[Path]:
    """Lend a directory with copies of `parts`, which only the user of `unprivileged` can enter.

    It is not in the cache, which that user may not reach, and whose path may be too long for a
    socket.
    """
    with tempfile.TemporaryDirectory(prefix="stalemate-pg-", dir="/tmp") as name:
        directory = Path(name)
        for part in parts:
            shutil.copytree(part, directory / part.name, symlinks=True)
        if os.geteuid() == 0:
            for path in (directory, *directory.rglob("*")):
                os.chown(path, _NOBODY, _NOBODY, follow_symlinks=False)
        yield directory


def unprivileged(copy: Path, *args: Arg, **env: str) -> Command:
    """Run in a private copy: as the user, or as `nobody` in place of root."""
    command = Command(args, copy, {"LD_LIBRARY_PATH": str(copy / "pgsql/lib"), "TZ": "UTC",
                                   "PATH": os.defpath, **env})
    if os.geteuid() != 0:
        return command
    return command.under(system_tool("setpriv", "util-linux"), f"--reuid={_NOBODY}",
                         f"--regid={_NOBODY}", "--clear-groups")


def _create_database(home: Path) -> None:
    with private_copy(home / "pgsql") as copy:
        unprivileged(copy, "pgsql/bin/initdb", *_INITDB, "data").run()
        shutil.copyfile(_SCHEMA, copy / "schema.sql")
        (copy / "schema.sql").chmod(0o644)
        # Every run copies the database, so few WAL files are to be left in it.
        unprivileged(copy, "sh", "-c", "pgsql/bin/postgres --single -j -F -D data "
                     "-c exit_on_error=on -c min_wal_size=2MB -c max_wal_size=2MB postgres "
                     "<schema.sql").run()
        shutil.copytree(copy / "data", home / "data")


def _build(tree: Tree, home: Path) -> None:
    for tool in ("bison", "flex", "perl"):
        system_tool(tool, tool)
    tree.configure(*_CONFIGURE)
    tree.make("-C", "src/backend", "generated-headers")
    # A parallel make of release 15 may ask for these libraries before it has made them.
    for library in ("src/port", "src/common"):
        tree.make("-C", library)
    for directory in _INSTALLED:
        tree.make("-C", directory, "install", f"DESTDIR={home}")
    _create_database(home)


RECIPE = Recipe(
    _build, "src/backend/postgres", WORKLOADS / "postgresql.c",
    inputs=(*_CONFIGURE, *_INSTALLED, *_INITDB, _SCHEMA),
    # The driver has `main`, and says which user the single-user back end runs as.
    file_flags={"src/backend/main/main.c": ("-Dmain=postgresMain", "-Dgetuid=workloadUser",
                                            "-Dgeteuid=workloadUser")})
