"""The headers and licences that a build ships."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from devlibs.config.library import Library, is_backup
from devlibs.config.project import Project
from devlibs.config.selectors import matching
from devlibs.errors import BuildError
from devlibs.files import read_input
from devlibs.store.index import INDEX
from devlibs.targets import Variant

_HEADER = re.compile(r".*\.(h|hh|hp|hpp|hxx|h\+\+|cuh|clh|inc|inl|ipp|tcc|tpp|txx|def)", re.I)
_COMMENTS = rb"(?:\xef\xbb\xbf)?(?:\s|//[^\n]*|/\*.*?\*/)*+"
_OPENS_WITH_GUARD = re.compile(
    _COMMENTS + rb"# *(pragma +once|ifndef +(\w+)\s+# *define +\2)", re.S
)
_OPENS_AS_C = re.compile(_COMMENTS + rb'(#(include *["<]|define |pragma |if)|template *<)', re.S)
_INCLUDED = re.compile(rb'#[ \t]*(?:include|include_next|embed)[ \t]*["<](?:[^">\n]*/)?([^">\n]+)')


def public_files(project: Project) -> dict[str, Path]:
    """The public headers and the licences, by their path in the output."""
    files: dict[str, Path] = {}
    for library in project.libraries:
        for name, path in _headers(library, project):
            first = files.setdefault(f"include/{name}", path)
            if first != path and read_input(first) != read_input(path):
                raise BuildError(f"{first} and {path} would be installed as one header")
        for name in library.licenses:
            path = Path(project.overlay.locate(str(library.folder / name)))
            first = files.setdefault(f"licenses/{library.name}/{os.path.basename(name)}", path)
            if first != path:  # As with a LICENSE in each of several folders.
                files[f"licenses/{library.name}/{'-'.join(re.findall(r'[^/.][^/]*', name))}"] = path
    return files


def own_headers(project: Project, variant: Variant, public: dict[str, Path]) -> dict[str, Path]:
    """All the public headers as this variant has them, or nothing if no override replaces one.

    A kernel must see the declarations that its variant was compiled with.
    """
    replaced = {}
    for library in (each for each in project.libraries if each.overrides):
        for override in reversed(matching(library.overrides, variant)):
            for name in override.headers:
                folders = (library.folder / folder for folder in library.headers)
                is_own = any(project.overlay.is_file(str(folder / name)) for folder in folders)
                if is_own and f"include/{name}" in public:
                    path = project.overlay.locate(str(library.folder / override.folder / name))
                    replaced[f"include/{name}"] = Path(path)
    headers = {name: path for name, path in public.items() if name.startswith("include/")}
    return headers | replaced if replaced else {}


def is_named_as_header(path: str) -> bool:
    return bool(_HEADER.fullmatch(path))


def _headers(library: Library, project: Project) -> Iterator[tuple[str, Path]]:
    """Files that are named as headers, or open like one, or that a header includes."""
    others = {
        (name, Path(project.overlay.locate(str(library.folder / folder / name))))
        for folder in library.headers
        for name in _outside_builds(project.overlay.files_below(library.folder / folder))
        if not is_backup(name) and not name.endswith(".in")
    }
    sources = {library.folder / source for source in library.sources if others}
    found = sorted(each for each in others if each[1] not in sources and _is_header(*each))
    others.difference_update(found)
    for name, path in found:  # The list grows as we go.
        yield name, path
        if others:
            included = set(map(os.fsdecode, _INCLUDED.findall(read_input(path))))
            found += (new := sorted(o for o in others if os.path.basename(o[0]) in included))
            others.difference_update(new)


def _outside_builds(names: list[str]) -> list[str]:
    """An output folder inside a folder of headers would be copied into itself."""
    builds = tuple(n.removesuffix(INDEX) for n in names if n.endswith(f"/{INDEX}"))
    return [name for name in names if not name.startswith(builds)]


def _is_header(name: str, path: Path) -> bool:
    if is_named_as_header(name):
        return True
    with path.open("rb") as file:
        opening = file.read(2**16)
    # With no suffix it may be a <type_traits>, or a Makefile.
    return bool((_OPENS_WITH_GUARD if os.path.splitext(name)[1] else _OPENS_AS_C).match(opening))
