"""Linking modules whole, for the engines that can only link one module into another."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from devlibs.llvm.engine import Part
from devlibs.llvm.ir.syntax import quote

_M = TypeVar("_M")
# Each link scans all of its destination, so many modules are merged as a tree.
_WIDTH = 16


def merged(
    first: _M,
    parts: Sequence[Part],
    parse: Callable[[bytes | str], _M],
    link_in: Callable[[_M, _M], object],
) -> _M:
    def joined(modules: list[tuple[_M, Sequence[str]]]) -> tuple[_M, Sequence[str]]:
        # The linker drops a linkonce definition unless the destination declares it.
        names = list(dict.fromkeys(name for _, names in modules for name in names))
        whole = parse("".join(f"declare void @{quote(name)}() unnamed_addr\n" for name in names))
        for module, _ in modules:
            link_in(whole, module)
        return whole, names

    ordered = sorted(parts, key=lambda part: len(part.bitcode))
    level = [(parse(part.bitcode), part.names) for part in ordered]
    while len(level) > _WIDTH:
        level = [joined(level[start : start + _WIDTH]) for start in range(0, len(level), _WIDTH)]
    return joined([(first, ()), *level])[0]
