"""`scons targets=gfx1100,gfx90a` and the like."""

from collections.abc import Mapping
from typing import Any

from SCons.Errors import UserError
from SCons.Script import AddOption, GetOption

from devlibs.errors import nearest

_TEXTS = ("targets", "preset", "llvm", "clang", "from_rocm", "cache")
_SWITCHES = ("compile_commands",)


def arguments(given: Mapping[str, str]) -> dict[str, Any]:
    """Turn SCons's ARGUMENTS into keywords for `DeviceLibraries`."""
    AddOption("--llvm", metavar="PREFIX", help="Build with this LLVM installation.")
    for name in given:
        if name not in (known := (*_TEXTS, *_SWITCHES)) and (near := nearest(name, known)):
            raise UserError(f"unknown argument {name}; did you mean {near}?")
    keywords: dict[str, Any] = {"llvm": GetOption("llvm")}
    keywords |= {name: given[name] for name in _TEXTS if given.get(name)}
    on = ("1", "yes", "true", "on")
    return keywords | {name: given[name].lower() in on for name in _SWITCHES if name in given}
