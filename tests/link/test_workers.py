"""Nothing that the calling program does with threads, forks or signals makes a link hang."""

import contextlib
import os
import signal
import subprocess
import sys

import pytest

from devlibs import InputError, Multilib
from devlibs.llvm import hooks, workers
from support import run

from .kernels import GFX1100, kernel

PRELUDE = f"""
import devlibs, os, signal, sys, threading, time
from devlibs.llvm import workers
libs = devlibs.Multilib(sys.argv[1])
def link(**options): return libs.link({kernel(attributes=GFX1100)!r}, emit="ir", **options)
def sleeper():
    if not (child := os.fork()):
        os.close(1), os.close(2), time.sleep(600), os._exit(0)
    print(child, flush=True)
"""
PROGRAMS = {
    "busy threads leave others a turn": """
workers.configure(1)
served = []
def spin():
    while True: link(), served.append(1)
threading.Thread(target=spin, daemon=True).start()
while not served: time.sleep(0.01)
for _ in range(5): link()
assert len(served) < 200
os._exit(0)""",
    "a child forked during a link holds none of its pipes": """
link(extensions={"optimizer-last": lambda _: sleeper()})""",
    "nor does one that is forked while workers start": """
busy = [threading.Thread(target=link) for _ in range(2)]
for thread in busy: thread.start()
for _ in range(10): sleeper(), time.sleep(0.005)
for thread in busy: thread.join()""",
    "a child forked while the first link imports can link": """
threading.Thread(target=link).start()
while "devlibs.link" not in sys.modules: pass
if not (child := os.fork()): link(), os._exit(0)
assert os.waitpid(child, 0)[1] == 0""",
    "a callback may wait for another thread's link": """
workers.configure(1)
def nested(_):
    (thread := threading.Thread(target=link)).start(), thread.join()
link(extensions={"optimizer-last": nested})""",
    "an interrupt ends the jobs of every thread, and loses no turn": """
workers.configure(2)
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts with it ignored.
threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
try: workers.each(lambda _: workers.run(time.sleep, 600), range(4))
except KeyboardInterrupt: workers.each(lambda _: link(), range(4))
else: sys.exit(1)""",
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_program_ends(small_dist, name):
    command = [sys.executable, "-c", PRELUDE + PROGRAMS[name], small_dist]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as program:
        try:
            assert program.wait(60) == 0
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(program.pid, signal.SIGKILL)


@pytest.mark.parametrize(
    "more", [["-o", "k.o"], ["-o", "out/"], ["--help"], ["--wrong"], ["-o", "k.ll", "--wave=64"]]
)
def test_a_command_leaves_no_process_behind(small_dist, tmp_path, more):
    """`link` forks its worker before it knows whether it will have a job for it."""
    (tmp_path / "k.ll").write_text(kernel(attributes=GFX1100))
    command = [sys.executable, "-m", "devlibs", "link", "k.ll", "--dist", small_dist, *more]
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True) as program:
        assert program.wait(60) == {"--wrong": 2, "--wave=64": 1}.get(more[-1], 0)
    with pytest.raises(ProcessLookupError):  # Not even one that waits to be reaped.
        os.killpg(program.pid, 0)


def hook_says(small_dist, hook):
    linked = Multilib(small_dist).link(
        kernel(attributes=GFX1100), emit="ir", extensions={"pipeline-start": f"{hook}:edit"}
    )
    return linked.decode().partition("void @")[2].partition("(")[0]


HOOK = """
import os, sys
sys.path[:0] = [os.path.join(os.path.dirname(__file__), name) for name in ("first", "")]
import helper
data = open(os.path.join(os.path.dirname(__file__), "data")).read()
def edit(ir): return ir.replace("@k(", f"@{helper.NAME}{data}(")
"""


def write_hook(folder, name):
    (folder / "first").mkdir(parents=True)
    for file, text in {"hook.py": HOOK, "helper.py": f"NAME = '{name}'", "data": "1"}.items():
        (folder / file).write_text(text)
    return folder / "hook.py"


def test_a_warm_worker_sees_each_change_to_what_a_hook_reads(small_dist, tmp_path):
    hook = write_hook(tmp_path / "one", "a")
    run(sys.executable, "-m", "compileall", "-q", hook.parent)
    assert hook_says(small_dist, hook) == "a1"
    for file, text, expected in [
        ("helper.py", "NAME = 'b'", "b1"),
        ("data", "2", "b2"),
        ("first/helper.py", "NAME = 'c'", "c2"),
        ("hook.py", HOOK.replace("{data}", "{1+22}"), "c23"),
    ]:
        path = hook.parent / file
        before = path.exists() and path.stat()
        path.write_text(text)
        if before:
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert hook_says(small_dist, hook) == expected
    assert hook_says(small_dist, write_hook(tmp_path / "other", "z")) == "z1"


def test_a_job_reports_what_its_hooks_read(tmp_path):
    hook = write_hook(tmp_path, "a")
    hook.write_text(HOOK + "import json; os.path.exists(__file__ + '.cfg'); os.system('true')")
    for _ in range(2):  # The second call loads nothing, and depends on as much.
        _, read = workers.run(hooks.traced, hooks.FileFunction(str(hook), "edit"), "")
        found = {
            os.path.relpath(path, tmp_path)
            for path, state in read.states.items()
            if state and path[0] == "/"
        }
        assert found == {"hook.py", "helper.py", "data"}
        assert {f"{tmp_path}/first/helper.py", f"{hook}.cfg"} < read.states.keys()
        assert read.is_current() and read.unfollowed == ["runs true"]


def test_a_hook_sees_todays_environment(small_dist, tmp_path, monkeypatch):
    hook = write_hook(tmp_path, "a")
    hook.write_text(HOOK + "data = os.getenv('HOOK_DATA', 'unset')")
    assert hook_says(small_dist, hook) == "aunset"
    monkeypatch.setenv("HOOK_DATA", "set")
    assert hook_says(small_dist, hook) == "aset"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("raise SystemExit", "raised SystemExit"),
        ("os._exit(3)", "ended its process: exit status 3"),
    ],
)
def test_a_hook_that_exits(small_dist, tmp_path, body, expected):
    (tmp_path / "hook.py").write_text(f"import os\ndef edit(ir): {body}")
    with pytest.raises(InputError, match=expected):
        hook_says(small_dist, tmp_path / "hook.py")
