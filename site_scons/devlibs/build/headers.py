"""Finding the files that a source may include.

It ignores conditions and takes every match on the search path, so it errs only towards too many.
"""

import os
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from devlibs.build.sources import Source
from devlibs.config.library import IR_SUFFIXES
from devlibs.files import digest, read_input

_GAP = rb"(?:[ \t]|/\*(?s:.*?)\*/)*"
_INCLUDE = re.compile(
    rb"(?:(?:#|%:)" + _GAP + rb"(?:include_next|include|import|embed)\b"
    rb"|__has_(?:include_next|include|embed)\s*\()" + _GAP + rb'(?:"([^"\n]+)"|<([^>\n]+)>|\w)'
)
_OPENS_WITH_INCLUDE = re.compile(rb'(?:\s|//[^\n]*|/\*.*?\*/)*+#[ \t]*include[ \t]*["<]', re.S)
# What a precompiled header would not keep, or would see differently.
_DEPENDS_ON_PLACE = re.compile(
    rb"__FILE_|__BASE_FILE__|__builtin_FILE|__INCLUDE_LEVEL__|source_location|_Pragma"
    rb"|#\s*pragma\s+(?!once|OPENCL|STDC|unroll|nounroll|clang (?:fp|loop)|\w+ diagnostic)"
)
_QUOTED = re.compile(rb'["<]([^"<>\n\0]{1,255})[">]')
_PATH_FLAG = re.compile(
    r"(-I|-isystem|-iquote|-idirafter|--include-directory=?|--embed-dir=)(.*)"
    r"|(--?include=?|--?imacros=?)(.*)"
)


class _Text(NamedTuple):
    digest: str
    names: list[str]
    has_computed_include: bool
    opens_with_include: bool
    depends_on_place: bool


class Scanner:
    """Remembers what it has read, so use one for each run."""

    def __init__(self, folder: Path) -> None:
        self._folder = str(folder)
        self._text = cache(self._read)
        self._included = cache(self._resolve)
        self._paths_in = cache(self._read_flags)
        self._is_file = cache(os.path.isfile)

    def headers(self, source: Source) -> list[str]:
        """The absolute paths of everything that the source may read, itself aside."""
        if not source.language:
            return []
        search, forced = self._paths_in(source.flags)
        found = dict.fromkeys([os.path.join(self._folder, source.path), *forced])
        pending = list(found)
        for path in pending:  # The list grows as we go.
            new = [header for header in self._included(path, search) if header not in found]
            found.update(dict.fromkeys(new))
            pending += new
        if any(self._text(path).has_computed_include for path in pending):
            found.update(dict.fromkeys(self._within_reach(pending, search, source.flags)))
        return list(found)[1:]

    def fingerprint(self, source: Source) -> str:
        """Changes when the source or any of its headers does."""
        paths = [os.path.join(self._folder, source.path), *self.headers(source)]
        return digest(repr([(os.path.basename(path), self._text(path).digest) for path in paths]))

    def opening_header(self, source: Source) -> str | None:
        """The header that the source includes before all else, if it can be parsed beforehand."""
        path = os.path.join(self._folder, source.path)
        search, forced = self._paths_in(source.flags)
        text = self._text(path)
        if forced or not text.opens_with_include or any(f.startswith("-g") for f in source.flags):
            return None
        matches = self._matches(text.names[:1], (os.path.dirname(path), *search))
        texts = map(self._text, self.headers(source))
        is_safe = len(matches) == 1 and not any(text.depends_on_place for text in texts)
        return matches[0] if is_safe else None

    def _read(self, path: str) -> _Text:
        data = read_input(Path(path))
        text = b"" if path.endswith(IR_SUFFIXES) else re.sub(rb"\\[ \t\r]*\n", b"", data)
        names = [os.fsdecode(quoted or angled) for quoted, angled in _INCLUDE.findall(text)]
        opening = _OPENS_WITH_INCLUDE.match(text)
        return _Text(
            digest(data),
            [name for name in names if "\0" not in name],
            "" in names,
            bool(opening and not _INCLUDE.search(opening[0][: opening[0].rindex(b"#")])),
            bool(_DEPENDS_ON_PLACE.search(text)),
        )

    def _resolve(self, path: str, search: tuple[str, ...]) -> list[str]:
        return self._matches(self._text(path).names, (os.path.dirname(path), *search))

    def _matches(self, names: list[str], folders: tuple[str, ...]) -> list[str]:
        paths = (os.path.join(folder, name) for name in names for folder in folders)
        return list(dict.fromkeys(_without_dots(path) for path in paths if self._is_file(path)))

    def _read_flags(self, flags: tuple[str, ...]) -> tuple[tuple[str, ...], list[str]]:
        search, forced = [], []
        words = iter(flag for flag in flags if flag != "-Xclang")
        for word in words:
            if found := _PATH_FLAG.fullmatch(word):
                path = found[2] or found[4] or next(words, "")
                if found[1]:
                    search.append(os.path.join(self._folder, path))
                else:
                    forced.append(path)
        return tuple(search), self._matches(forced, (self._folder, *search))

    def _within_reach(
        self, known: list[str], search: tuple[str, ...], flags: tuple[str, ...]
    ) -> list[str]:
        """A macro can name any file in a searched folder, or any that is spelled in a string."""
        folders = tuple(dict.fromkeys([*map(os.path.dirname, known), *search]))
        texts = [os.fsencode(" ".join(flags)), *(read_input(Path(path)) for path in known)]
        spelled = [os.fsdecode(name) for text in texts for name in _QUOTED.findall(text)]
        nearby = (str(path) for folder in folders for path in Path(folder).glob("**/[!.]*.[hid]*"))
        found = self._matches(spelled, folders) + sorted(filter(self._is_file, nearby))
        return found + [header for path in found for header in self._included(path, search)]


def _without_dots(path: str) -> str:
    """Resolve `..` as the system does, or headers that include each other would never end."""
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name) if "/." in path else path
