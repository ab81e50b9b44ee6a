"""env.DeviceLibrary: a library's keys, given in an SConscript."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from SCons.Util import is_Sequence

from devlibs.config import document
from devlibs.config.library import Declaration
from devlibs.tool import nodes

_PATHS = ("sources", "exclude", "include", "headers", "licenses", "overrides")


class DeviceLibrary(NamedTuple):
    declaration: Declaration
    named: list[Any]  # the nodes that it mentions, its own folder first


def device_library(env: Any, name: str, sources: Any = (), **keys: Any) -> DeviceLibrary:
    """Describe a library for `DeviceLibraries`, with the keys of library.yaml."""
    here = env.Dir(".")
    named, folder = [here], nodes.source_path(here)

    def path(given: Any) -> str:
        if isinstance(given, str) and not env.subst(given, raw=1).startswith("#"):
            return str(env.subst(given, raw=1))  # It may be a pattern, of which no node is made.
        named.append(node := nodes.entry(env, given))
        found = nodes.source_path(node)
        is_in_project = found.is_relative_to(env.Dir("#").abspath)
        return os.path.relpath(found, folder) if is_in_project else str(found)

    def plain(value: Any, key: str) -> Any:
        if isinstance(value, DeviceLibrary):
            return value.declaration.name
        if isinstance(value, Mapping):
            spelled = path if key == "file_flags" else str
            return {spelled(inner): plain(each, key) for inner, each in value.items()}
        if is_Sequence(value):
            listed = (plain(each, key) for each in value)
            return [each for item in listed for each in (item if type(item) is list else [item])]
        if key in _PATHS or hasattr(value, "abspath") or isinstance(value, Path):
            return path(value)
        return env.subst(value, raw=1) if isinstance(value, str) and "flags" in key else value

    given = {key: plain(value, key) for key, value in {"sources": sources, **keys}.items()}
    with nodes.refusing():
        keys_read = document.of(given, f"DeviceLibrary {name}")
    return DeviceLibrary(Declaration(name, folder, keys_read), named)
