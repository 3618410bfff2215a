"""Generate code from a program's bitcode, and link it."""

import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .context import Context
from .elf import Elf
from .process import Arg, Command, run
from .program import Program, bitcode


@dataclass(frozen=True)
class Codegen:
    """Back-end options, which llc and lld spell differently."""

    plugin: Path | None = None
    profile: Path | None = None
    address_map: bool = False
    flags: tuple[str, ...] = ()

    def inputs(self) -> list[Arg]:
        return [self.plugin or "", self.profile or "", str(self.address_map), *self.flags]

    def for_llc(self) -> list[str]:
        flags = [f"-load-pass-plugin={self.plugin}"] if self.plugin else []
        if self.profile:
            flags.append(f"-basic-block-sections={self.profile}")
        if self.address_map:
            flags += ["-basic-block-address-map", "-emit-bb-hash"]
        return [*flags, *self.flags]

    def for_lld(self) -> list[str]:
        flags = ["--thinlto-jobs=1"]
        if self.plugin:
            flags += [f"--load-pass-plugin={self.plugin}", f"-mllvm=-load={self.plugin}"]
        if self.profile:
            flags.append(f"--lto-basic-block-sections={self.profile}")
        if self.address_map:
            flags += ["--lto-basic-block-address-map", "-mllvm=-emit-bb-hash"]
        return flags + [f"-mllvm={flag}" for flag in self.flags]


@dataclass(frozen=True)
class Binary:
    program: Program
    path: Path
    files: Mapping[str, Path]  # What it was made from, by role.
    compile: Command | None  # Generates its code again and discards it, for timing.
    relink: Callable[[Sequence[str], Path], None] | None = None  # With more flags, to that path.


def llc_command(ctx: Context, module: Path, codegen: Codegen, output: Arg = os.devnull,
                level: str = "-O2", pic: bool = True) -> Command:
    return Command([ctx.llvm.tool("llc"), level, f"-relocation-model={'pic' if pic else 'static'}",
                    "-function-sections", "-filetype=obj", *codegen.for_llc(), module,
                    "-o", output])


def build(ctx: Context, program: Program, codegen: Codegen = Codegen(),
          call_graph: Path | None = None, relocations: bool = False) -> Binary:
    """Build an executable, with its functions ordered by `call_graph` if there is one."""
    variant, name = program.variant, program.subject.name
    objects = bitcode(ctx, program)
    files = {"bitcode": objects[0].parent if variant.thin_lto else objects[0]}
    linker = ["-zkeep-text-section-prefix", "--build-id=sha1"]
    if relocations:
        linker.append("--emit-relocs")
    key: list[Arg] = [name, repr(variant), *linker, call_graph or ""]
    if call_graph:
        linker += [f"--call-graph-ordering-file={call_graph}", "--no-warn-symbol-ordering"]
        files["call graph"] = call_graph
    if codegen.profile:
        files["profile"] = codegen.profile

    timed = None
    if variant.thin_lto:
        linker += codegen.for_lld()
        key += codegen.inputs()
    else:
        def llc(output: Arg) -> Command:
            return llc_command(ctx, files["bitcode"], codegen, output, variant.level,
                               variant.pie_code)

        entry = ctx.cache.entry("object", [*objects, repr(variant), *codegen.inputs()],
                                lambda out: llc(out / "code.o").run(out / "llc.log"),
                                f"{program}: llc")
        objects, timed = [entry / "code.o"], llc(os.devnull)
        files["llc messages"] = entry / "llc.log"

    def link(out: Path) -> None:
        run(ctx.llvm.tool(program.subject.compiler), *variant.driver_flags, "-fuse-ld=lld",
            *(["-flto=thin", "-ffunction-sections"] if variant.thin_lto else []),
            "-pie" if variant.pie_link else "-no-pie",
            *(arg for flag in linker for arg in ("-Xlinker", flag)),
            *objects, "-lm", "-o", out / name, log=out / "link.log")
        Elf(out / name).stamp_build_id()

    entry = ctx.cache.entry("binary", [*objects, *key], link,
                            f"{program}: ThinLTO link" if variant.thin_lto else "")
    return Binary(program, entry / name, files, timed)


def image(ctx: Context, binary: Binary) -> Path:
    """Return the one executable that runs in place of all those with the same loaded bytes."""
    name = binary.path.name
    key = [name, Elf(binary.path).loaded_digest().hex()]
    return ctx.cache.entry("image", key, lambda out: shutil.copy(binary.path, out)) / name
