"""Linking many modules, for the engines that can only link one module into another."""

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from devlibs.llvm.engine import LinkInput
from devlibs.llvm.ir.syntax import quote

_M = TypeVar("_M")
# Each link scans all of its destination, so many modules are joined as a tree.
_WIDTH = 16


class Linker(NamedTuple, Generic[_M]):
    parse: Callable[[bytes | str], _M]
    link_in: Callable[[_M, _M], object]

    def link(self, destination: _M, parts: Sequence[LinkInput]) -> None:
        for module, _ in self._few(parts):
            self.link_in(destination, module)

    def merged(self, first: _M, parts: Sequence[LinkInput]) -> _M:
        """Keeps the order, which is that of the constructors."""
        return self._joined([(first, ()), *self._few(parts)])[0]

    def _few(self, parts: Sequence[LinkInput]) -> list[tuple[_M, Sequence[str]]]:
        level = [(self.parse(part.bitcode), part.names) for part in parts]
        while len(level) > _WIDTH:
            level = [self._joined(level[at : at + _WIDTH]) for at in range(0, len(level), _WIDTH)]
        return level

    def _joined(self, modules: list[tuple[_M, Sequence[str]]]) -> tuple[_M, Sequence[str]]:
        # The linker drops a linkonce definition unless the destination declares it.
        names = list(dict.fromkeys(name for _, names in modules for name in names))
        whole = self.parse("".join(f"declare void @{quote(n)}() unnamed_addr\n" for n in names))
        for module, _ in modules:
            self.link_in(whole, module)
        return whole, names
