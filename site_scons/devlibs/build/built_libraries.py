"""A project's libraries together: what each variant's files hold."""

import re
import threading
from collections.abc import Mapping
from functools import cache, cached_property
from itertools import combinations

from devlibs.build.library import Edition, LibraryResult, code_key
from devlibs.build.plan import Plan
from devlibs.files import digest
from devlibs.llvm import archive
from devlibs.llvm.archive import NewMember
from devlibs.llvm.stamp import Stamp, Template
from devlibs.targets import Variant


class _Templates:
    def __init__(self, edition: Edition, result: LibraryResult) -> None:
        self._edition, self._result, self.lock = edition, result, threading.Lock()

    @cached_property
    def both(self) -> tuple[Template, Template]:
        bitcode, defaults = self._result.merged[code_key(self._edition)]
        members = [m for part in self._edition.parts for m in self._result.parts[part].members]
        data = archive.write([_named(*pair) for pair in enumerate([*members, *defaults])])
        return Template(data, [m.start for m in archive.members(data)]), Template(bitcode)


def _named(number: int, member: NewMember) -> NewMember:
    stem = re.sub(r"\W", "_", member.name[:40], flags=re.ASCII)
    return member._replace(name=f"{stem}.{number}.bc")


class BuiltLibrary:
    """Equal keys mean equal files, exports, omissions and overrides."""

    def __init__(self, name: str, key: str, edition: Edition, t: _Templates, v: Variant) -> None:
        self.name, self.key, self.code = name, digest(f"{key} {v}"), code_key(edition)
        self.exports, self.left_out = edition.exports, edition.left_out
        self.overrides, self.options = edition.overrides, edition.options
        self.borrowed: dict[str, dict[str, str]] = {}
        self._templates, self._stamp = t, Stamp.of(v)

    def archive(self) -> bytes:
        with self._templates.lock:
            return self._templates.both[0].stamped(self._stamp)

    def bitcode(self) -> bytes:
        with self._templates.lock:
            return self._templates.both[1].stamped(self._stamp)


class BuiltLibraries:
    def __init__(self, plan: Plan, results: Mapping[str, LibraryResult]) -> None:
        self._results, self._clashes = results, cache(self._find_clashes)
        self._templates = {
            (name, key): _Templates(edition, result)
            for name, result in results.items()
            for key, edition in result.editions.items()
        }

    def errors(self, variant: Variant) -> list[str]:
        """All that keeps the variant from being built, each cause before what follows from it."""
        results = reversed([*self._results.values()])
        if own := [error for result in results for error in result.errors.get(str(variant), ())]:
            return own
        keys = [(name, result.variants[str(variant)]) for name, result in self._results.items()]
        return [error for pair in combinations(keys, 2) for error in self._clashes(*pair)]

    def of(self, variant: Variant) -> list[BuiltLibrary]:
        """In link order. The variant must have no errors."""
        return [
            BuiltLibrary(name, key, result.editions[key], self._templates[name, key], variant)
            for name, result in self._results.items()
            for key in [result.variants[str(variant)]]
        ]

    def _find_clashes(self, one: tuple[str, str], other: tuple[str, str]) -> list[str]:
        mine, theirs = (self._results[name].editions[key].strong for name, key in (one, other))
        sources = {name: path for path, names in theirs.items() for name in names}
        return [
            f"{one[0]}: {path} and {other[0]}: {sources[name]} both define {name}"
            for path, names in mine.items()
            for name in filter(sources.__contains__, names)
        ]
