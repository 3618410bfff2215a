"""Prepare CPython: an interpreter with its C modules linked in, and its library as bytecode."""

import shutil
from pathlib import Path

from .recipes import Recipe, Tree
from .tools import WORKLOADS

_CONFIGURE = ("--disable-test-modules", "--without-ensurepip", "--with-computed-gotos",
              "--with-pkg-config=no")
_MODULES = """*static*
_bisect _bisectmodule.c
_contextvars _contextvarsmodule.c
_csv _csv.c
_datetime _datetimemodule.c
_heapq _heapqmodule.c
_json _json.c
_opcode _opcode.c
_pickle _pickle.c
_struct _struct.c
array arraymodule.c
binascii binascii.c
math mathmodule.c
unicodedata unicodedata.c
"""
_UNUSED = ("test", "tests", "idlelib", "lib2to3", "tkinter", "turtledemo", "pydoc_data",
           "distutils", "ensurepip", "__pycache__")


def _build(tree: Tree, home: Path) -> None:
    (tree.root / "Modules/Setup.local").write_text(_MODULES)
    tree.configure(*_CONFIGURE)
    tree.make("python")
    shutil.copytree(tree.root / "Lib", home, ignore=shutil.ignore_patterns(*_UNUSED))
    tree.run("./python", "-S", "-m", "compileall", "-q", "--invalidation-mode=unchecked-hash", home)


RECIPE = Recipe(
    _build, "python", WORKLOADS / "cpython.c", inputs=(*_CONFIGURE, _MODULES, *_UNUSED),
    driver_flags=("-I.", "-IInclude"),
    file_flags={"Programs/python.c": ("-Dmain=unusedMain",),
                # Whether or not the machine has zlib.
                "Modules/binascii.c": ("-UUSE_ZLIB_CRC32",)})
