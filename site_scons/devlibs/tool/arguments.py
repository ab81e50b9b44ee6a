"""`scons targets=gfx1100,gfx90a` and the like."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from SCons.Errors import UserError
from SCons.Script import AddOption, GetOption

from devlibs.errors import nearest
from devlibs.packaging import DEFAULTS

_KEYWORDS = {
    "build": ("targets", "preset", "llvm", "clang", "from_rocm", "cache", "compile_commands"),
    "install": ("prefix", "libdir", "destdir", "clang_default", "wave"),
    "package": ("format", "split", *DEFAULTS),
}
_SWITCHES = ("compile_commands", "split")
# These may also be spelt as the `devlibs` command spells them.
_OPTIONS = {
    "llvm": "Build with this LLVM installation.",
    "prefix": "Install under this prefix.",
    "libdir": "Install in this folder of the prefix.",
    "destdir": "Install under this staging folder.",
}


def arguments(given: Mapping[str, str], step: str = "build") -> dict[str, Any]:
    """Turn SCons's ARGUMENTS into the keywords of one step.

    "build" is `DeviceLibraries`, "install" is `DeviceInstall` and "package" is `DevicePackages`.
    """
    known = {name for names in _KEYWORDS.values() for name in names}
    values = {"destdir" if name == "DESTDIR" else name: value for name, value in given.items()}
    for name in sorted(values.keys() - known):
        if near := nearest(name.lower(), known):
            raise UserError(f"unknown argument {name}; did you mean {near}?")
    values = {name: _option(name) for name in _KEYWORDS[step] if name in _OPTIONS} | values
    return {
        name: _switch(name, value) if name in _SWITCHES else value
        for name in _KEYWORDS[step]
        if (value := values.get(name))
    }


@cache
def _option(name: str) -> Any:
    AddOption(f"--{name}", metavar="DIR", help=_OPTIONS[name])
    return GetOption(name)


def _switch(name: str, value: str) -> bool:
    on, off = ("1", "yes", "true", "on"), ("0", "no", "false", "off")
    if value.lower() not in (*on, *off):
        raise UserError(f"{name} is a switch; write {name}=yes or {name}=no")
    return value.lower() in on
