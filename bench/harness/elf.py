"""The little of 64-bit little-endian ELF that the harness reads."""

import hashlib
import struct
from dataclasses import dataclass
from pathlib import Path

_SHF_ALLOC, _SHF_EXECINSTR = 2, 4
_SHT_SYMTAB, _SHT_RELA, _SHT_NOBITS = 2, 4, 8
_STT_FUNC = 2
_BUILD_ID_SECTION = ".note.gnu.build-id"
_BUILD_ID_OFFSET, _BUILD_ID_SIZE = 16, 20


@dataclass(frozen=True)
class Section:
    name: str
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int


@dataclass(frozen=True)
class Symbol:
    name: str
    is_function: bool
    section: int  # 0 if it is undefined.


@dataclass(frozen=True)
class Relocation:
    offset: int
    type: int
    symbol: int


class Elf:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._data = path.read_bytes()
        (self.machine,) = struct.unpack_from("<H", self._data, 0x12)
        (table,) = struct.unpack_from("<Q", self._data, 0x28)
        stride, count, names = struct.unpack_from("<HHH", self._data, 0x3A)
        headers = [struct.unpack_from("<IIQQQQII", self._data, table + i * stride)
                   for i in range(count)]
        self.sections = [Section(self._string(headers[names][4] + name), *rest)
                         for name, *rest in headers]

    def _string(self, offset: int) -> str:
        return self._data[offset:self._data.index(0, offset)].decode()

    def contents(self, section: Section) -> bytes:
        return self._data[section.offset:section.offset + section.size]

    def symbols(self) -> list[Symbol]:
        return [Symbol(self._string(self.sections[table.link].offset + name),
                       info & 0xF == _STT_FUNC, section)
                for table in self.sections if table.type == _SHT_SYMTAB
                for name, info, section in struct.iter_unpack("<IBxH16x", self.contents(table))]

    def relocations(self) -> dict[int, list[Relocation]]:
        """Key them by the index of the section that they apply to."""
        return {table.info: [Relocation(*fields)
                             for fields in struct.iter_unpack("<QII8x", self.contents(table))]
                for table in self.sections if table.type == _SHT_RELA}

    def size_of(self, name: str) -> int:
        return sum(section.size for section in self.sections if section.name == name)

    def code_sections(self) -> list[Section]:
        return [section for section in self.sections if section.flags & _SHF_EXECINSTR]

    def loaded_digest(self) -> bytes:
        """Hash all that can affect a run, and so neither block hashes nor fingerprints."""
        digest = hashlib.sha256()
        for section in self.sections:
            if section.flags & _SHF_ALLOC and section.name != _BUILD_ID_SECTION:
                digest.update(repr((section.name, section.address, section.size)).encode())
                if section.type != _SHT_NOBITS:
                    digest.update(self.contents(section))
        return digest.digest()[:_BUILD_ID_SIZE]

    def stamp_build_id(self) -> None:
        """Make the build ID depend on the loaded bytes alone.

        lld's also covers LLVM's block hashes, which differ on every run. With this one, a
        recording stays valid for every build of the same code.
        """
        note = next(section for section in self.sections if section.name == _BUILD_ID_SECTION)
        with self._path.open("r+b") as file:
            file.seek(note.offset + _BUILD_ID_OFFSET)
            file.write(self.loaded_digest())
