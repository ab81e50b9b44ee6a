"""The files that a project's other builders make, as a compile comes to see them."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from SCons.Node.FS import Dir

from devlibs.build.dependencies import Dependencies
from devlibs.build.public_files import is_named_as_header
from devlibs.config.overlay import Overlay
from devlibs.errors import BuildError
from devlibs.files import read_input
from devlibs.tool import nodes

_INCLUDE = re.compile(rb'(?:include_next|include|embed)[ \t(]*["<]([^">\n\0]+)')


class GeneratedFiles:
    """Those that could be inputs of one target. Make it when every SConscript has been read.

    A compile runs among the sources, and sees there what is generated in its variant folders:
    those of the nodes in `named`.
    """

    def __init__(self, env: Any, target: Any, named: Iterable[Any]) -> None:
        self._env, self._target = env, target
        above = {folder for node in named for folder in nodes.ancestry(node)}
        self._variant_folders = [folder for folder in above if getattr(folder, "srcdir", None)]
        self._follows = {target: True}
        self._by_path: dict[str, Any] = {}
        made = (node for root in env.fs.Root.values() for node in _made_below(root))
        # Those of our variant folders come last, and so win over any in the source folder.
        for node in sorted(made, key=lambda node: str(self._appearance(node)) != node.abspath):
            if not self._follows_target(node):
                place = self._appearance(node)
                real = os.path.join(os.path.realpath(place.parent), place.name)
                self._by_path |= dict.fromkeys((node.abspath, str(place), real), node)

    def __bool__(self) -> bool:
        return bool(self._by_path)

    @cached_property
    def overlay(self) -> Overlay:
        top = self._env.fs.Top
        fallbacks = [(top.abspath, repository.abspath) for repository in top.getRepositories()]
        files = {}
        for path, node in self._by_path.items():
            if isinstance(node, Dir):
                fallbacks += [(path, node.abspath)] if path != node.abspath else []
            else:
                # One that is up to date in a repository is never made here.
                copies = (node.abspath, *(f"{other}/{node.path}" for _, other in fallbacks))
                files[path] = next(filter(os.path.isfile, copies), node.abspath)
        return Overlay(files, fallbacks)

    def at(self, paths: Iterable[str | Path]) -> list[Any]:
        """The nodes that make these paths, or a folder that they are in."""
        if not self._by_path:
            return []
        places: dict[str, None] = {}
        for place in map(str, paths):
            while place not in places:  # The folders above a known one are known too.
                places[place], place = None, os.path.dirname(place)
        found = (self._by_path.get(os.path.normpath(place)) for place in places)
        return list(dict.fromkeys(filter(None, found)))

    def folders_and_manifests(self, project: Path) -> list[Any]:
        """What a project may need before it can be read at all."""
        inside = (pair for pair in self._by_path.items() if Path(pair[0]).is_relative_to(project))
        return [n for path, n in inside if isinstance(n, Dir) or path.endswith("/library.yaml")]

    def headers_in(self, folders: Collection[Path]) -> list[Any]:
        starts = tuple(f"{os.path.normpath(folder)}/" for folder in folders)
        inside = (pair for pair in self._by_path.items() if pair[0].startswith(starts))
        return [n for path, n in inside if isinstance(n, Dir) or is_named_as_header(path)]

    def included(self, sources: Iterable[Path], flags: Sequence[str], folder: Path) -> list[Any]:
        """What the sources seem to include, and what the flags name.

        Files must be ordered before there is anything to compile, so this much is a guess.
        `refuse_unordered` holds it against what the compiler reports.
        """
        if not self._by_path:
            return []
        values = (value for flag in flags for value in _paths_in(flag))
        named = [Path(os.path.normpath(folder / value)) for value in dict.fromkeys(values)]
        search = [path for path in named if self.overlay.is_folder(str(path))]
        pending = [*sources, *(path for path in named if self.overlay.is_file(str(path)))]
        seen = set(pending)
        for path in pending:  # The list grows as we go.
            for name in self._names_included_by(path):
                places = (Path(os.path.normpath(each / name)) for each in (path.parent, *search))
                new = [p for p in places if p not in seen and self.overlay.is_file(str(p))]
                seen.update(new)
                pending += new
        # A macro may spell the name of any header on the search path.
        return [*self.at([*pending, *search]), *self.headers_in(search)]

    def refuse_unordered(self, used: Iterable[Dependencies], folder: Path) -> None:
        """A compile that reads a file which SCons has not made first may have read an old one."""
        read = (os.path.join(folder, path) for each in used for path, _ in each.files)
        ordered = {*_children(self._target), *(self._target.implicit or ())}
        for node in self.at(read):
            if node not in ordered:
                raise BuildError(
                    f"{node} is generated, and is read in a way that SCons cannot foresee; "
                    f"name it in env.Depends for {self._target}"
                )

    def _names_included_by(self, path: Path) -> Iterator[str]:
        real = Path(self.overlay.locate(str(path)))
        return map(os.fsdecode, _INCLUDE.findall(read_input(real) if real.is_file() else b""))

    def _appearance(self, node: Any) -> Path:
        is_ours = any(folder in self._variant_folders for folder in nodes.ancestry(node))
        return nodes.source_path(node) if is_ours else Path(node.abspath)

    def _follows_target(self, node: Any) -> bool:
        """Whether it is made from the target, and so cannot come before it."""
        if node not in self._follows:
            self._follows[node] = False
            self._follows[node] = any(map(self._follows_target, _children(node)))
        return self._follows[node]


def _children(node: Any) -> list[Any]:
    """SCons drops the empty lists of a node that it has finished with."""
    return [*(node.sources or ()), *(node.depends or ()), *(node.prerequisites or ())]


def _made_below(folder: Any) -> Iterator[Any]:
    for name, node in list(folder.entries.items()):
        if name not in (".", ".."):
            if node.has_explicit_builder() or node.side_effect:
                yield node
            if isinstance(node, Dir):
                yield from _made_below(node)


def _paths_in(flag: str) -> Iterator[str]:
    """Whatever part of a flag could be a path: -Ix, -Wp,-isystemx, --embed-dir=x, @x or just x."""
    for part in flag.replace("=", ",").split(","):
        for option in ("-I", "-isystem", "-iquote", "-idirafter", "-include", "-imacros", "@", ""):
            if part.startswith(option) and (value := part.removeprefix(option)) and value[0] != "-":
                yield value
                break
