"""Showing clang generated files, repositories and overrides where the sources expect them."""

import json
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from devlibs.config.overlay import Overlay
from devlibs.files import digest, write_atomically

_GENERIC = ".devlibs-generic"


class OverrideHeader(NamedTuple):
    """Paths are absolute."""

    name: str  # as it is included
    path: str
    roots: tuple[str, ...]  # the folders in which a file of that name is always the same header
    # For the override of a needed library: its folders. The user's own headers stay their own.
    within: tuple[str, ...] | None


# Each generic header that is hidden, and the override that stands in its place.
Hidden = frozenset[tuple[str, OverrideHeader]]


def hidden_in_roots(
    overrides: Sequence[OverrideHeader], overlay: Overlay, text: Callable[[str], bytes]
) -> Hidden:
    """clang looks beside the including file before any -I, and would find the generic header."""
    hidden: dict[str, OverrideHeader] = {}
    for override in overrides:
        paths = (os.path.normpath(os.path.join(root, override.name)) for root in override.roots)
        others = [path for path in paths if path != override.path and overlay.is_file(path)]
        # An override that builds on the generic header must be able to reach it.
        reaches = (b"include_next", os.fsencode(f'/{override.name}"'))
        if others and not any(way in text(override.path) for way in reaches):
            hidden = dict.fromkeys(others, override) | hidden
    return frozenset(hidden.items())


def hidden_among(
    read: Collection[str], overrides: Sequence[OverrideHeader], text: Callable[[str], bytes]
) -> Hidden:
    """The generic headers that a compile read because a file beside them included their name."""
    hidden: dict[str, OverrideHeader] = {}
    for override in overrides:
        for path in read:
            if path.endswith(f"/{override.name}") and path != override.path:
                is_theirs = override.within is None or path.startswith(override.within)
                if is_theirs and _is_included_from_beside(path, override, read, text):
                    hidden.setdefault(path, override)
    return frozenset(hidden.items())


def _is_included_from_beside(
    path: str, override: OverrideHeader, read: Collection[str], text: Callable[[str], bytes]
) -> bool:
    folder = path.removesuffix(f"/{override.name}")
    ways = {folder: override.name}
    if folder in override.roots:
        ways[os.path.dirname(path)] = os.path.basename(path)
    return any(
        os.fsencode(f'"{ways[os.path.dirname(other)]}"') in text(other)
        for other in read
        if os.path.dirname(other) in ways and other != override.path
    )


def arguments(overlay: Overlay, hidden: Hidden, folder: Path) -> list[str]:
    """Write clang's overlay files into a folder, and return the `clang -cc1` options for them."""
    layers = [
        {"redirecting-with": "fallback", "roots": [_entry("directory-remap", *pair)]}
        for pair in overlay.fallbacks
    ]
    files = {path: real for path, real in overlay.files.items() if path != real}
    for path, override in hidden:
        files[_generic(path)] = overlay.locate(path)
        files[path] = _kept(folder, _forwarding(path, override), ".h")
    if files:
        layers.append({"roots": [_entry("file", *pair) for pair in sorted(files.items())]})
    settings = {"version": 0, "case-sensitive": True, "use-external-names": False}
    texts = (json.dumps(settings | layer, ensure_ascii=False) for layer in layers)
    return [word for text in texts for word in ("-ivfsoverlay", _kept(folder, text, ".json"))]


def on_disk(read: Iterable[str]) -> Iterator[str]:
    """The files that clang read, under the names that the sources have for them."""
    return (path.removesuffix(_GENERIC) for path in read)


def _generic(path: str) -> str:
    return path + _GENERIC


def _forwarding(path: str, override: OverrideHeader) -> str:
    """What a hidden header says. The override itself still reaches the generic text."""
    inside = f"__devlibs_overriding_{digest(path)[:16]}"
    beside = os.path.relpath(override.path, os.path.dirname(path))
    spelled = f"<{override.name}>" if override.within is None else f'"{beside}"'
    return (
        f'#ifdef {inside}\n#include "{os.path.basename(_generic(path))}"\n#else\n'
        f"#define {inside}\n#include {spelled}\n#undef {inside}\n#endif\n"
    )


def _entry(kind: str, path: str, real: str) -> dict[str, str]:
    return {"type": kind, "name": path, "external-contents": real}


def _kept(folder: Path, text: str, suffix: str) -> str:
    if not (path := folder / f"{digest(text)[:16]}{suffix}").exists():
        write_atomically(path, os.fsencode(text))
    return str(path)
