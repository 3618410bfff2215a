"""What the user asked to see."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from .process import BenchError
from .program import Program
from .subjects import SUBJECTS, Subject

PADDINGS = 10


@dataclass(frozen=True)
class Options:
    subject_names: list[str]
    old_versions: list[str]
    row_patterns: list[str]
    list_only: bool
    timing: bool
    run_pairs: int
    compile_pairs: int
    losers: int
    losers_by: str
    paths: bool
    writes_constants: bool = False
    paddings: int = PADDINGS
    offered: list[str] = field(default_factory=list)  # Every row that was asked about.

    @property
    def times_runs(self) -> bool:
        return self.timing and self.run_pairs > 0

    @property
    def times_compiles(self) -> bool:
        return self.timing and self.compile_pairs > 0

    def subjects(self, default_all: bool = False, file_by_file: bool = False) -> list[Subject]:
        """Without --subject, take those that have a --from release, or else the default."""
        if self.subject_names:
            return [subject for subject in SUBJECTS if subject.name in self.subject_names]
        small = [subject for subject in SUBJECTS if not subject.recipe]
        if self.old_versions:
            return [subject for subject in small
                    if any(release.version in self.old_versions for release in subject.releases)]
        suitable = [subject for subject in small if subject.is_joined or file_by_file]
        return suitable if default_all else suitable[:1]

    def old_programs(self, subject: Subject, *default: str) -> list[Program]:
        """Return the releases to take profiles from."""
        versions = self.old_versions or default or [subject.usual_old]
        programs = [Program(subject, release) for release in subject.releases
                    if release.version in versions]
        if not programs:
            known = ", ".join(release.version for release in subject.releases)
            raise BenchError(f"--from names no release of {subject.name}, which has {known}")
        return programs

    def wants(self, row: str) -> bool:
        """Whether to run a row."""
        chosen = not self.row_patterns or any(fnmatchcase(row, p) for p in self.row_patterns)
        self.offered.append(row)
        return chosen and not self.list_only

    def unused_patterns(self) -> list[str]:
        return [pattern for pattern in self.row_patterns
                if not any(fnmatchcase(row, pattern) for row in self.offered)]
