"""The device code inside clang's offload containers, and inside host objects that hold those.

The formats are in "Clang Offload Bundler" and "Clang Offload Packager".
"""

import io
import re
import struct
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from devlibs.errors import InputError
from devlibs.files import MAX_INPUT_BYTES, refuse_past_limit
from devlibs.targets import architecture_of
from devlibs.targets.variant import split_triple

_BUNDLE, _COMPRESSED, PACKAGE = b"__CLANG_OFFLOAD_BUNDLE__", b"CCOB", b"\x10\xff\x10\xad"
_TEXT_BUNDLE = rb"(?ms)^; %s__START__ (\S+)\n(.*?)^; %s__END__ " % (_BUNDLE, _BUNDLE)
ELF = b"\x7fELF"
_AMDGPU_MACHINE = (224).to_bytes(2, "little")
# After the magic, by version: the method, the whole size if it is given, and the unpacked size.
_COMPRESSED_HEADERS = {1: "<6xHI8x", 2: "<6xHII8x", 3: "<6xHQQ8x"}
# A package of version 1 has a header, one entry, pairs of strings, and the image.
_PACKAGE_HEADER, _PACKAGE_ENTRY = struct.Struct("<4sIQQQ"), struct.Struct("<HHIQQQQ")
_BITCODE, _ANY_LANGUAGE, _ALIGNMENT = 2, 0, 8


class Image(NamedTuple):
    target_id: str  # Empty where the container does not say.
    data: bytes


def is_host_object(data: bytes) -> bool:
    return data.startswith(ELF) and data[18:20] not in (b"", _AMDGPU_MACHINE)


def is_container(data: bytes) -> bool:
    is_text = data[:64].lstrip().startswith(b"; " + _BUNDLE)
    return is_text or is_host_object(data) or data.startswith((_BUNDLE, _COMPRESSED, PACKAGE))


def images(data: bytes) -> list[Image]:
    """Those for GPUs that devlibs knows. The host's are left out."""
    try:
        if data.startswith(ELF):
            return list(_in_host_object(data))
        if data.startswith((_BUNDLE, _COMPRESSED, PACKAGE)):
            return list(_in_containers(data))
        entries = re.findall(_TEXT_BUNDLE, data)
        return [image for name, text in entries for image in _bundled(name.decode(), text)]
    except (struct.error, LookupError, ValueError, OverflowError, zlib.error) as error:
        raise InputError(f"damaged offload bundle: {error}") from None


def _in_host_object(data: bytes) -> Iterator[Image]:
    from elftools.common.exceptions import ELFError  # It takes long to load.
    from elftools.elf.elffile import ELFFile

    try:
        sections = [
            (section.name, _part(data, section["sh_offset"], section["sh_size"]))
            for section in ELFFile(io.BytesIO(data)).iter_sections()
            if section.name.startswith((_BUNDLE.decode(), ".llvm.offloading", ".hip_fatbin"))
        ]
    except (ELFError, AssertionError, AttributeError, TypeError, OSError, MemoryError) as error:
        raise InputError(f"damaged object file: {error}") from None
    for name, content in sections:
        if name.startswith("."):
            yield from _in_containers(content)
        else:
            yield from _bundled(name[len(_BUNDLE) :], content)


def _in_containers(data: bytes) -> Iterator[Image]:
    """A linker puts one after another, with padding between them."""
    start = 0
    while found := re.compile(rb"[^\0]").search(data, start):
        start = found.start()
        if data.startswith(_BUNDLE, start):
            inside, size = _in_bundle(data, start)
        elif data.startswith(_COMPRESSED, start):
            unpacked, size = _unpacked(data, start)
            inside = _in_bundle(unpacked, 0)[0]
        elif data.startswith(PACKAGE, start):
            inside, size = _in_package(data, start)
        else:
            raise ValueError(f"nothing that clang writes starts at byte {start}")
        yield from inside
        start += max(size, 1)


def _part(data: bytes, start: int, size: int) -> bytes:
    if start + size > len(data):
        raise ValueError("it is cut short")
    return data[start : start + size]


def _in_bundle(data: bytes, start: int) -> tuple[list[Image], int]:
    (count,) = struct.unpack_from("<Q", data, position := start + len(_BUNDLE))
    position += 8
    found: list[Image] = []
    end = total = 0
    for _ in range(count):
        offset, size, length = struct.unpack_from("<QQQ", data, position)
        name = _part(data, position + 24, length).decode()
        position += 24 + length
        if (total := total + size) > len(data):
            raise ValueError("its entries overlap")
        found += _bundled(name, _part(data, start + offset, size))
        end = max(end, offset + size)
    return found, max(end, position - start)


def _bundled(name: str, data: bytes) -> list[Image]:
    """`name` is such as hip-amdgcn-amd-amdhsa--gfx90a:xnack+."""
    triple, target = split_triple(name.partition("-")[2])
    return [Image(target, data)] if architecture_of(triple) else []


def _unpacked(data: bytes, start: int) -> tuple[bytes, int]:
    header = _COMPRESSED_HEADERS[int.from_bytes(data[start + 4 : start + 6], "little")]
    method, *whole, size = struct.unpack_from(header, data, start)
    refuse_past_limit("the unpacked bundle", size, MAX_INPUT_BYTES)
    length = whole[0] if whole else len(data) - start
    packed = _part(data, start, length)[struct.calcsize(header) :]
    if method == 0:
        return zlib.decompressobj().decompress(packed, max(size, 1)), length
    import zstandard

    try:
        return zstandard.ZstdDecompressor().stream_reader(packed).read(size), length
    except zstandard.ZstdError as error:
        raise ValueError(error) from None


def _in_package(data: bytes, start: int) -> tuple[list[Image], int]:
    """Version 1 holds one image. Version 2 holds several, and gives each string's length."""
    version, size, first, count = struct.unpack_from("<4xIQQQ", data, start)
    package, found = _part(data, start, size), []

    def string(offset: int) -> str:
        return package[offset : package.index(b"\0", offset)].decode()

    pair = {1: "<QQ", 2: "<QQ8x"}[version]
    for number in range(count if version > 1 else 1):
        table, strings, offset, length = struct.unpack_from("<8xQQQQ", package, first + 40 * number)
        pairs = struct.iter_unpack(pair, _part(package, table, strings * struct.calcsize(pair)))
        said = {string(key): string(value) for key, value in pairs}
        if architecture_of(said.get("triple", "")):
            target = said.get("arch", "")
            found.append(
                Image("" if target == "generic" else target, _part(package, offset, length))
            )
    return found, size


def package(bitcode: bytes, triple: str, target_id: str) -> bytes:
    """Wrap one image, in the version that every clang-linker-wrapper reads."""
    words = [f"{word}\0".encode() for word in ("triple", triple, "arch", target_id)]
    table_at = _PACKAGE_HEADER.size + _PACKAGE_ENTRY.size
    words_at = table_at + 8 * len(words)
    offsets = (words_at + sum(map(len, words[:count])) for count in range(len(words)))
    strings = _aligned(struct.pack(f"<{len(words)}Q", *offsets) + b"".join(words))
    image_at, image = table_at + len(strings), _aligned(bitcode)
    sizes = image_at + len(image), _PACKAGE_HEADER.size, _PACKAGE_ENTRY.size
    places = table_at, len(words) // 2, image_at, len(bitcode)
    entry = _PACKAGE_ENTRY.pack(_BITCODE, _ANY_LANGUAGE, 0, *places)
    return _PACKAGE_HEADER.pack(PACKAGE, 1, *sizes) + entry + strings + image


def _aligned(data: bytes) -> bytes:
    return data + bytes(-len(data) % _ALIGNMENT)
