"""Turning a Python function into an SCons target."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from SCons.Action import Action
from SCons.Errors import BuildError, UserError
from SCons.Scanner import ScannerBase

from devlibs.build.plan import Plan
from devlibs.errors import DevlibsError, describe
from devlibs.files import digest

PathLike = str | os.PathLike[str]
# Each refusal of this run, for `devlibs build` to report in its own words.
refusals: list[Exception] = []


@contextlib.contextmanager
def refusing(as_error: Callable[[str], BaseException] = UserError) -> Iterator[None]:
    """SCons prints a traceback for any exception but its own."""
    try:
        yield
    except (DevlibsError, OSError) as error:
        refusals.append(error)
        raise as_error(describe(error)) from None


def absolute(env: Any, path: Any) -> Path:
    """A node's path, or a path relative to the SConscript. `$` and `#` in it are plain text."""
    if hasattr(path, "abspath"):
        return Path(path.abspath)
    text = os.fspath(path)
    return (
        Path(env.Dir("#").abspath, text[2:])
        if text.startswith("#/")
        else Path(env.Dir(".").srcnode().abspath, text)
    )


def file(env: Any, path: PathLike) -> Any:
    return env.fs.File(os.fspath(path))  # env.File would expand $.


def command(
    env: Any,
    target: Any,
    sources: Iterable[Any],
    work: Callable[[], object],
    *,
    signature: object,
    announcement: str,
    subject: str = "",
    headers: Callable[[], Iterable[PathLike]] | None = None,
) -> Any:
    """Declare a target that `work` writes by renaming, so SCons need not remove it first."""

    def scan(node: Any, env: Any, path: object) -> list[Any]:
        # SCons saves its records as it exits, so after a kill they describe another file than this.
        if node.get_csig() != getattr(node.get_stored_info().ninfo, "csig", None):
            env.AlwaysBuild(node)
        with refusing():
            return [file(env, header) for header in headers()] if headers else []

    (node,) = env.Command(
        target,
        [*sources, env.Value(digest(repr(signature)))],
        Action(_act, announcement),
        target_scanner=ScannerBase(scan, node_class=None),
        source_scanner=_NO_SCANNING,
        DEVLIBS_SUBJECT=subject,
        DEVLIBS_WORK=work,  # In a closure, SCons would make its state a part of the signature.
    )
    env.Precious(node)
    return node


def _act(target: object, source: object, env: Any) -> None:
    with refusing(lambda message: BuildError(errstr=message)):
        env["DEVLIBS_WORK"]()


# The environment's own C scanner would otherwise look at our sources, with the wrong paths.
_NO_SCANNING = ScannerBase(lambda node, env, path: [])


def plan_of(env: Any, libraries: Sequence[Any]) -> Plan:
    planned = getattr(getattr(env.Flatten(libraries)[0], "attributes", None), "devlibs", None)
    if not isinstance(planned, Plan):
        raise UserError("pass as libraries what DeviceLibraries returned")
    return planned
