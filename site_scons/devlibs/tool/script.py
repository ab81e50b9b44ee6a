"""Running SCons inside `devlibs build`, with no SConstruct of the user's."""

import contextlib
import io
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import SCons.Script

from devlibs.build import run
from devlibs.build.plan import Plan
from devlibs.errors import BuildError
from devlibs.progress import Progress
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
    _discard_if_damaged(Path(".sconsign.dblite"))
    try:
        with _stderr_held_back(plan.progress) as said:
            SCons.Script.main()
    except SystemExit as end:
        if isinstance(end.__context__, KeyboardInterrupt) or "Build interrupted" in said.getvalue():
            raise KeyboardInterrupt from None
        if end.code:
            cause = end.__context__ or said.getvalue().strip().removeprefix("scons: *** ")
            raise next(iter(nodes.refusals), BuildError(f"{plan.build_dir}: {cause}")) from None


@contextlib.contextmanager
def _stderr_held_back(progress: Progress) -> Iterator[io.StringIO]:
    """SCons would say each refusal again in its own words, some of them past `sys.stderr`."""
    progress.close()
    with open(os.dup(2), "w") as real, open(os.devnull, "w") as nowhere:
        progress.stream = real
        os.dup2(nowhere.fileno(), 2)
        try:
            with contextlib.redirect_stderr(io.StringIO()) as said:
                yield said
        finally:
            progress.close()
            sys.stderr.flush()
            os.dup2(real.fileno(), 2)


def _discard_if_damaged(records: Path) -> None:
    try:
        pickle.loads(records.read_bytes())
    except Exception:  # A damaged pickle can raise anything.
        records.unlink(missing_ok=True)


def declare_pending() -> None:
    _pending.pop()()
