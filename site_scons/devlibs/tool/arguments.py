"""`scons targets=gfx1100,gfx90a` and the like."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from SCons.Errors import UserError
from SCons.Node.FS import get_default_fs
from SCons.Script import AddOption, GetOption, Main

from devlibs.errors import nearest
from devlibs.packaging import DEFAULTS
from devlibs.targets import architecture_of_processor

_KEYWORDS = {
    "build": (
        "targets",
        "preset",
        "llvm",
        "system_llvm",
        "clang",
        "from_rocm",
        "dist",
        "cache",
        "compile_commands",
    ),
    "install": ("prefix", "libdir", "destdir", "clang_default", "wave"),
    "package": ("format", "split", *DEFAULTS),
}
_SWITCHES = ("compile_commands", "split", "system_llvm")
_PATHS = {
    "build": ("llvm", "from_rocm", "dist", "cache"),
    "install": ("prefix", "destdir"),
    "package": (),
}
# These may also be spelt as the `devlibs` command spells them.
_OPTIONS = {
    "llvm": "Build with this LLVM installation.",
    "prefix": "Install under this prefix.",
    "libdir": "Install in this folder of the prefix.",
    "destdir": "Install under this staging folder.",
}
_ours: list[str] = []


def arguments(given: Mapping[str, str], step: str = "build") -> dict[str, Any]:
    """Turn SCons's ARGUMENTS into the keywords of one step. Any others are the project's own.

    "build" is `DeviceLibraries`, "install" is `DeviceInstall` and "package" is `DevicePackages`.
    """
    values = {"destdir" if name == "DESTDIR" else name: value for name, value in given.items()}
    for name, text in values.items():
        names_a_gpu = architecture_of_processor(text.lower()) and "targets" not in values
        if names_a_gpu and nearest(name.lower(), ["targets"]):
            raise UserError(f"unknown argument {name}; did you mean targets?")
    values = {name: _option(name) for name in _KEYWORDS[step] if name in _OPTIONS} | values
    return {
        name: _typed(name, value, step) for name in _KEYWORDS[step] if (value := values.get(name))
    }


def _typed(name: str, value: str, step: str) -> object:
    if name in _SWITCHES:
        return _switch(name, value)
    if name in _PATHS[step] or (name == "clang" and "/" in value):
        # It is the user's text, so SCons is not to expand it, whichever SConscript asks.
        return Path(get_default_fs().Top.abspath, Path(value).expanduser())
    return value


@cache
def _option(name: str) -> Any:
    """A project may have an option of the same name, which it adds before ours or after."""
    parser = Main.OptionsParser
    if not (option := parser.get_option(f"--{name}")):
        option = AddOption(f"--{name}", metavar="DIR", help=_OPTIONS[name])
        option.container.set_conflict_handler("resolve")
        _ours.append(name)
        # Adding an option takes its word off the command line, where a later one must find it.
        parser.largs += [f"--{each}={GetOption(each)}" for each in _ours if GetOption(each)]
    return GetOption(option.dest)


def _switch(name: str, value: str) -> bool:
    on, off = ("1", "yes", "true", "on"), ("0", "no", "false", "off")
    if value.lower() not in (*on, *off):
        raise UserError(f"{name} is a switch; write {name}=yes or {name}=no")
    return value.lower() in on
