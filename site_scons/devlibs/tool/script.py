"""Running SCons inside `devlibs build`, with no SConstruct of the user's."""

import contextlib
import io
import os
import sys
from collections.abc import Callable
from pathlib import Path

import SCons.Script

from devlibs.build import run
from devlibs.build.plan import Plan
from devlibs.errors import BuildError
from devlibs.tool import nodes
from devlibs.tool.libraries import declare

_pending: list[Callable[[], None]] = []


def build(plan: Plan, jobs: int, cache: Path | None, database: Path | None) -> None:
    """SCons can run only once in a process."""

    def declare_all() -> None:
        env = SCons.Script.DefaultEnvironment(tools=[])
        with nodes.refusing(lambda _: SystemExit(1)):
            env.Default(declare(env, plan, cache, database))

    _pending.append(declare_all)
    run.claim_folders(plan)
    os.environ.pop("SCONSFLAGS", None)
    os.chdir(plan.build_dir)
    sys.argv = ["scons", "--silent", "--no-site-dir", f"--jobs={jobs}", "--file=-"]
    sys.stdin = io.StringIO(f"from {__name__} import declare_pending; declare_pending()")
    with contextlib.redirect_stderr(said := io.StringIO()):
        try:
            SCons.Script.main()
        except SystemExit as end:
            if end.code and "Build interrupted" in said.getvalue():
                raise KeyboardInterrupt from None
            if end.code:
                raise next(iter(nodes.refusals), BuildError(said.getvalue().strip())) from None


def declare_pending() -> None:
    _pending.pop()()
