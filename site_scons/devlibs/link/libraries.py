"""Taking from a variant just the members that a kernel needs."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path

from devlibs.errors import LinkError, suggestion
from devlibs.llvm.engine import Engine, Part
from devlibs.store.archives import Archive, read_archives
from devlibs.store.manifest import Manifest
from devlibs.targets.controls import OPTION_CONTROLS

_OPEN = frozenset(OPTION_CONTROLS.values())  # The link gives these its own values.


class Libraries:
    def __init__(self, manifest: Manifest) -> None:
        self._variant = manifest.variant
        self._archives: list[Archive] = _archives_of(manifest.directory, *manifest.files.values())

    def signature(self, name: str) -> str | None:
        exports = (archive.contents.exports for archive in self._archives)
        return next((signatures[name] for signatures in exports if name in signatures), None)

    def link_into(self, code: Engine) -> tuple[list[str], list[str]]:
        """Return the names of the members that were loaded, and the symbols left undefined."""
        loaded: list[str] = []
        undefined, tried = code.undefined(), set(_OPEN)
        while members := self._defining(name for name in undefined if name not in tried):
            tried.update(undefined)
            code.link(list(members.values()))
            loaded += members
            undefined = code.undefined()
        return list(dict.fromkeys(loaded)), undefined

    def _defining(self, names: Iterable[str]) -> Mapping[str, Part]:
        members: dict[str, Part] = {}
        for name in names:
            indexed = name.removeprefix("\1")
            if archive := next((a for a in self._archives if indexed in a.symbols), None):
                member = archive.symbols[indexed]
                label = f"{archive.library}({member.name})"
                wanted = members[label].names if label in members else ()
                members[label] = Part(archive.bitcode(member), [*wanted, name])
        return members

    def refusal(self, name: str, user: str) -> LinkError:
        """Say why a symbol is undefined."""
        for archive in self._archives:
            if reason := archive.contents.left_out.get(name):
                return LinkError(
                    f"{user} uses {name}, which is left out of {archive.library} for "
                    f"{self._variant}: it {reason}"
                )
        exports = (export for archive in self._archives for export in archive.contents.exports)
        libraries = ", ".join(archive.library for archive in self._archives)
        return LinkError(
            f"{user} uses {name}, which is undefined in the kernel and in {libraries}"
            f"{suggestion(name, exports)}"
        )


@lru_cache(8)
def _archives_of(directory: Path, *digests: str) -> list[Archive]:
    """The digests are part of the key, so that a variant that is built again is read again."""
    return read_archives(Manifest.read(directory))
