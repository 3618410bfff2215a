"""One release under one set of compiler flags, and its bitcode."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from .context import Context
from .process import Arg, BenchError, Command, run
from .subjects import TRAINING_SEED, Release, Subject
from .tools import WORKLOADS


@dataclass(frozen=True)
class Variant:
    level: str = "-O2"
    pie_code: bool = True
    pie_link: bool = False
    target: str = "x86_64"
    thin_lto: bool = False
    pgo: bool = False

    @property
    def is_native(self) -> bool:
        return self.target == "x86_64"

    @property
    def driver_flags(self) -> list[str]:
        return [f"--target={self.target}-linux-gnu", self.level]


@dataclass(frozen=True)
class Program:
    subject: Subject
    release: Release
    variant: Variant = field(default_factory=Variant)
    runs_second_workload: bool = False  # It changes the command line, and not the build.

    def __str__(self) -> str:
        return f"{self.subject.name} {self.release.version}"

    def but(self, variant: Variant) -> "Program":
        return replace(self, variant=variant)

    def command(self, executable: Path, seed: int, rounds: int | None = None) -> Command:
        """Run the workload. The environment is empty because its size moves the stack."""
        subject = self.subject
        script = [subject.workload.name] if subject.is_scripted else []
        return Command([executable, *script, str(seed), str(rounds or subject.rounds),
                        *self._workload_choice], cwd=WORKLOADS, env={})

    def run_inputs(self, seed: int) -> list[Arg]:
        """What a run depends on, apart from the executable."""
        return [self.subject.workload, str(seed), str(self.subject.rounds), *self._workload_choice]

    @property
    def _workload_choice(self) -> list[str]:
        return ["second"] if self.runs_second_workload else []


def source_files(ctx: Context, program: Program) -> tuple[Path, list[Path]]:
    """Return the source tree, and the files in it that are compiled."""
    if program.subject.recipe:
        raise BenchError(f"{program.subject.name} is only in the tables that build file by file")
    source = program.release.source.fetch(ctx.cache)
    return source, [path.relative_to(source) for pattern in program.release.files
                    for path in sorted(source.glob(pattern))
                    if not any(map(path.match, program.subject.excluded))]


def bitcode(ctx: Context, program: Program) -> list[Path]:
    """Return the optimised IR: one module for llc, or one per source file for ThinLTO."""
    if program.variant.pgo:
        return _compile(ctx, program, ["-fprofile-use", _instrumented_profile(ctx, program)])
    return _compile(ctx, program, [])


def _compile(ctx: Context, program: Program, extra: list[Arg]) -> list[Path]:
    subject, release, variant = program.subject, program.release, program.variant
    source, files = source_files(ctx, program)
    driver = [] if subject.is_scripted else [subject.workload]
    flags: list[Arg] = [
        *variant.driver_flags, "-fPIE" if variant.pie_code else "-fno-pie", "-ffunction-sections",
        "-flto=thin" if variant.thin_lto else "-emit-llvm", "-w", *subject.flags, *release.flags]
    key: list[Arg] = [ctx.llvm.version, repr(release.source), *map(str, files), *driver,
                      *flags, *extra]
    if extra:
        flags.append("=".join(map(str, extra)))

    def make(out: Path) -> None:
        if subject.generate_headers:
            subject.generate_headers(source, out)
        modules = []
        for index, file in enumerate(files + driver):
            modules.append(out / f"{index:02}-{file.stem}.bc")
            run(ctx.llvm.tool(subject.compiler), *flags, f"-I{out}", "-c", file,
                "-o", modules[-1], cwd=source)
        if not variant.thin_lto:
            run(ctx.llvm.tool("llvm-link"), *modules, "-o", out / f"{subject.name}.bc")
            for module in modules:
                module.unlink()

    return sorted(ctx.cache.entry("bitcode", key, make, f"{program}: bitcode").glob("*.bc"))


def _instrumented_profile(ctx: Context, program: Program) -> Path:
    modules = _compile(ctx, program, ["-fprofile-generate"])

    def make(out: Path) -> None:
        # The IR is instrumented already, so only the link may see the flag.
        run(ctx.llvm.tool("llc"), "-O2", "-relocation-model=pic", "-filetype=obj", *modules,
            "-o", out / "code.o")
        run(ctx.llvm.tool(program.subject.compiler), "-fprofile-generate", "-fuse-ld=lld",
            out / "code.o", "-lm", "-o", out / "instrumented")
        training = program.command(out / "instrumented", TRAINING_SEED)
        replace(training, env={"LLVM_PROFILE_FILE": str(out / "raw")}).run()
        run(ctx.llvm.tool("llvm-profdata"), "merge", out / "raw", "-o", out / "pgo.profdata")

    key = [*modules, *program.run_inputs(TRAINING_SEED)]
    return ctx.cache.entry("pgo", key, make, f"{program}: instrumented run") / "pgo.profdata"
