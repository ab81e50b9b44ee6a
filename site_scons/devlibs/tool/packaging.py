"""env.DeviceInstall and env.DevicePackages, which give `scons install` and `scons package`."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from SCons.Action import Action
from SCons.Errors import BuildError, UserError
from SCons.Script import COMMAND_LINE_TARGETS

from devlibs.build.plan import Plan
from devlibs.files import PathLike
from devlibs.packaging import DEFAULTS
from devlibs.tool import nodes
from devlibs.tool.libraries import Libraries

if TYPE_CHECKING:
    from devlibs.packaging.parts import InstallTree
    from devlibs.packaging.places import InstallLocation


def device_install(
    env: Any,
    libraries: Sequence[Any],
    *,
    prefix: PathLike | None = None,
    libdir: str = "lib",
    destdir: PathLike | None = None,
    clang_default: str | None = None,
    wave: str | None = None,
) -> list[Any]:
    """Define the targets `install` and `uninstall`, and return the first."""
    built = Libraries.behind(env, libraries)
    for name in ("install", "uninstall"):
        if name in COMMAND_LINE_TARGETS and not prefix:
            raise UserError(f"{name} needs a prefix, as in `scons {name} prefix=/usr/local`")
    # Now, while relative paths still mean the SConscript's folder. No shell expands prefix=~/x.
    where, stage = (
        nodes.source_path(nodes.entry(env, os.path.expanduser(p) if isinstance(p, str) else p))
        if p
        else None
        for p in (prefix, destdir or (os.environ.get("DESTDIR") and Path(os.environ["DESTDIR"])))
    )

    def place() -> "InstallLocation":
        from devlibs.packaging.places import InstallLocation

        if not where:
            raise BuildError(errstr="DeviceInstall was given no prefix")
        return InstallLocation(where, libdir, stage)

    def install() -> None:
        from devlibs.packaging.clang_default import ClangDefault
        from devlibs.packaging.install import install

        toolchain, default = built.plan.toolchain, None
        if clang_default:
            clang = toolchain.clang or (toolchain.tool("clang") if toolchain.prefix else None)
            default = ClangDefault(clang_default, wave, clang)
        print(install(_trees(built.plan), place(), default))

    def uninstall() -> None:
        from devlibs.packaging.install import uninstall

        planned = built.plan
        targets = [variant.target_id for variant in planned.variants if planned.is_subset]
        print(uninstall(place(), planned.toolchain.major, targets, [planned.project.name]))

    _target(env, "uninstall", [], uninstall)
    return _target(env, "install", libraries, install)


def device_packages(
    env: Any,
    out: PathLike,
    libraries: Sequence[Any],
    *,
    format: str | Sequence[str] = "tar",
    split: bool = False,
    **label: str,
) -> list[Any]:
    """Define the target `package`. `label` takes name, version, maintainer, prefix and libdir."""
    built, folder = Libraries.behind(env, libraries), nodes.output_path(env, out)
    for unknown in label.keys() - DEFAULTS.keys():
        raise UserError(f"DevicePackages has no argument {unknown}; it has {', '.join(DEFAULTS)}")

    def package() -> None:
        from devlibs.packaging.contents import PackageMetadata
        from devlibs.packaging.package import package, unlicensed

        trees = _trees(built.plan)
        formats = re.findall(r"[^,\s]+", format) if isinstance(format, str) else format
        print(
            *package(trees, folder, PackageMetadata(**DEFAULTS | label), formats, split), sep="\n"
        )
        if warning := unlicensed(trees):
            print(f"devlibs: note: {warning}", file=sys.stderr)

    return _target(env, "package", libraries, package)


def _trees(planned: Plan) -> "list[InstallTree]":
    from devlibs.packaging import parts

    return parts.trees(planned.out, only=planned.variants)


def _target(env: Any, name: str, sources: Sequence[Any], work: Callable[[], None]) -> list[Any]:
    """SCons is not told of the files, so that it never removes or overwrites one by itself."""

    def act(target: object, source: object, env: object) -> None:
        with nodes.refusing(lambda message: BuildError(errstr=message)):
            work()

    return list(env.AlwaysBuild(env.Alias(name, sources, Action(act, None))))
