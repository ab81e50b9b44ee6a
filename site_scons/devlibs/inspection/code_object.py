"""What an AMDGPU object or code object says about its target."""

import io
import re
import struct
from collections.abc import Iterator
from typing import Any

import msgspec
from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from devlibs.errors import InputError
from devlibs.inspection.evidence import CodeTarget, TargetEvidence
from devlibs.targets import PROCESSORS, triple_of
from devlibs.targets.controls import FIXED_CONTROLS, OPTION_CONTROLS

_METADATA_NOTE = 32
# In a kernel descriptor, as "User Guide for AMDGPU Backend" lays it out.
_PROPERTIES_OFFSET, _WAVE32_BIT = 56, 1 << 10
# The ELF header's ABI version, as a code object version.
_FIRST_CODE_OBJECT_VERSION = 2


def read(place: str, data: bytes) -> TargetEvidence:
    try:
        return _in_code_object(place, ELFFile(io.BytesIO(data)))
    except (
        ELFError,
        ArithmeticError,
        AssertionError,
        AttributeError,
        LookupError,
        MemoryError,
        OSError,
        TypeError,
        ValueError,
        msgspec.DecodeError,
        struct.error,
    ) as error:
        raise InputError(f"damaged code object: {error}") from None


def _in_code_object(place: str, elf: Any) -> TargetEvidence:
    if elf["e_machine"] != "EM_AMDGPU":
        raise InputError(f"is an object for {elf.get_machine_arch()}, not AMDGPU")
    values = dict(_symbol_values(elf))
    code: dict[CodeTarget, str] = {}
    triple = None
    # A linker keeps the note of each object that went in, whatever they say.
    for metadata in _metadata(elf):
        spelled, target_id = re.split(r"--?(?=gfx)", metadata["amdhsa.target"], maxsplit=1)
        triple = triple_of(spelled) or spelled
        cpu, *features = target_id.split(":")
        pins = tuple(sorted((feature[:-1], feature[-1] == "+") for feature in features))
        for kernel in metadata["amdhsa.kernels"]:
            code.setdefault(
                CodeTarget(cpu, int(kernel[".wavefront_size"]), pins), str(kernel[".name"])
            )
            if descriptor := values.get(kernel[".symbol"]):
                (properties,) = struct.unpack_from("<H", descriptor, _PROPERTIES_OFFSET)
                has_wave64 = cpu not in PROCESSORS or 64 in PROCESSORS[cpu].waves
                wave = 64 if has_wave64 and not properties & _WAVE32_BIT else 32
                code.setdefault(CodeTarget(cpu, wave, pins), f"the descriptor of {kernel['.name']}")
        if not metadata["amdhsa.kernels"]:
            code.setdefault(CodeTarget(cpu, None, pins), "its code")
    if not triple:
        raise InputError("has no AMDHSA metadata; it needs code object version 4 or later")
    controls = {n: int.from_bytes(v, "little") for n, v in values.items() if not n.endswith(".kd")}
    version = elf["e_ident"]["EI_ABIVERSION"] + _FIRST_CODE_OBJECT_VERSION
    return TargetEvidence(place, triple, code, controls, version, False)


def _metadata(elf: Any) -> Iterator[dict[str, Any]]:
    for section in elf.iter_sections("SHT_NOTE"):
        for note in section.iter_notes():
            if note["n_name"] == "AMDGPU" and note["n_type"] == _METADATA_NOTE:
                yield msgspec.msgpack.decode(note["n_descdata"])


def _symbol_values(elf: Any) -> Iterator[tuple[str, bytes]]:
    """The bytes of each kernel descriptor and control constant."""
    controls = {*FIXED_CONTROLS, *OPTION_CONTROLS.values()}
    tables = [*elf.iter_sections("SHT_SYMTAB")] or elf.iter_sections("SHT_DYNSYM")
    for symbol in (symbol for table in tables for symbol in table.iter_symbols()):
        is_wanted = symbol.name in controls or symbol.name.endswith(".kd")
        if is_wanted and isinstance(symbol["st_shndx"], int):
            section = elf.get_section(symbol["st_shndx"])
            elf.stream.seek(section["sh_offset"] + symbol["st_value"] - section["sh_addr"])
            data = elf.stream.read(min(symbol["st_size"], 64))
            yield symbol.name, bytes(len(data)) if section["sh_type"] == "SHT_NOBITS" else data
