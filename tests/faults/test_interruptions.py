"""However a build ends, readers see whole variants, and the next build equals a clean one."""

import contextlib
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from devlibs import DevlibsError, Multilib
from support import DEVLIBS, Project, digests, run

TARGETS = "gfx90a: 64, gfx942: 64, gfx1030: all, gfx1100: all, gfx1201: all"


def write(project, version):
    # Bitcode inputs keep each of the many builds short.
    sources = {f"{n}.ll": f"define i32 @f{n}() {{ ret i32 {version} }}" for n in range(2)}
    project.matrix(TARGETS).library(sources | {"c.c": f"int c(void) {{ return {version}; }}"})
    project.write("libs/lib/include/version.h", f"#define VERSION {version}")


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    """The digests of a clean build of each version."""
    projects = [Project(tmp_path_factory.mktemp("clean")) for _ in range(2)]
    for version, project in enumerate(projects):
        write(project, version)
        project.build()
    return [digests(project.dist) for project in projects]


def start(project, **options):
    command = [*DEVLIBS, "build", project.root]
    return subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        text=True,
        start_new_session=True,
        **options,
    )


def processes_of(build):
    """The live processes of the build's session."""
    found = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            state, _, _, session = status.read_text().rpartition(")")[2].split()[:4]
            found += [int(status.parent.name)] if int(session) == build.pid and state != "Z" else []
    return found


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.001)
    return result


def assert_readers_see_whole_variants(project, clean):
    with contextlib.suppress(DevlibsError):
        for variant in Multilib(project.dist).variants():
            folder = variant.directory.relative_to(project.dist)
            found = {
                f"{folder}/{name}": digest for name, digest in digests(variant.directory).items()
            }
            assert found in [
                {n: d for n, d in each.items() if n.startswith(f"{folder}/")} for each in clean
            ]


def changes(path):
    def state():
        return path.exists() and path.stat().st_mtime_ns

    before = state()
    return lambda: state() != before


@pytest.mark.parametrize("seed", range(5))
def test_ten_kills_at_seeded_moments(project, clean, seed):
    """Timed from a step's start, so that the moments cover the build on a machine of any speed."""
    chance = random.Random(seed)
    steps = [
        "dist.build/devlibs-scratch",
        "dist.build/lib/shard-0.pack",
        "dist/devlibs-files",
        "dist/devlibs-files",
    ]
    write(project, version := 0)
    for number in range(10):
        has_begun = changes(project.root / chance.choice(steps))
        build = start(project)
        wait_until(lambda: has_begun() or build.poll() is not None)  # noqa: B023
        time.sleep(chance.random() ** 2 * 0.1)
        if chance.random() < 0.25:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(build.pid, signal.SIGINT)
        else:
            build.kill()
        assert "Traceback" not in build.communicate()[1]
        wait_until(lambda: not processes_of(build))  # noqa: B023
        assert_readers_see_whole_variants(project, clean)
        if number % 2:  # Otherwise the next build is killed too, on top of this one's remains.
            write(project, version := chance.randrange(2))
            project.build()
            assert digests(project.dist) == clean[version]
        write(project, version := 1 - version)


def test_a_killed_worker_is_an_error_and_is_not_remembered(project, clean):
    write(project, 0)
    build = start(project)

    def has_ended():
        """An idle worker is replaced without a word, so each is killed until one had a job."""
        for child in set(processes_of(build)) - {build.pid}:
            with contextlib.suppress(OSError):
                if Path(f"/proc/{child}/exe").samefile(sys.executable):
                    os.kill(child, signal.SIGKILL)
        return build.poll() is not None

    wait_until(has_ended)
    assert "was killed by SIGKILL" in build.communicate()[1] and build.returncode == 1
    project.build()
    assert digests(project.dist) == clean[0]


@pytest.mark.parametrize("room", [300, 3000, 5000])
def test_a_full_disk(project, clean, room):
    """A limit on the size of files makes writes fail as they do on a full disk, at any step."""
    write(project, 0)
    project.build()
    write(project, 1)
    said = project.refusal(
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    )
    assert "File too large" in said and str(project.root) in said
    assert_readers_see_whole_variants(project, clean)
    project.build()
    assert digests(project.dist) == clean[1]


def test_an_output_that_is_edited_or_deleted_is_made_again(project, clean):
    write(project, 0)
    project.build()
    for damage in (
        lambda: [
            (project.folder() / "lib.bc").write_bytes(b"edited"),
            (project.dist / "include/version.h").unlink(),
        ],
        lambda: [
            (project.folder() / "variant.json").write_text("{"),
            shutil.rmtree(project.folder(wave=64)),
        ],
        lambda: [
            (project.dist / "devlibs.json").unlink(),
            (project.root / "dist.build/lib/library.pack").write_text(""),
        ],
        lambda: [
            path.write_bytes(b"\x80junk")
            for path in (project.root / "dist.build").rglob("*.*")
            if path.is_file()
        ],
        lambda: shutil.rmtree(project.dist),
        lambda: shutil.rmtree(project.root / "dist.build"),
    ):
        damage()
        project.build()
        assert digests(project.dist) == clean[0]


def test_a_failed_build_leaves_the_previous_output(project, clean):
    write(project, 0)
    project.build()
    project.write("libs/lib/src/c.c", "int c(")
    project.refusal()
    assert digests(project.dist) == clean[0]


def test_builds_at_once_in_one_folder_take_turns(project, clean):
    write(project, 1)
    builds = [start(project) for _ in range(3)]
    said = "".join(build.communicate()[1] for build in builds)
    assert [build.returncode for build in builds] == [0, 0, 0], said
    assert digests(project.dist) == clean[1]


DIES_AT_A_STEP = """
import os, sys
from pathlib import Path
from devlibs.store.index import Index
from devlibs.store.ledger import Part
from devlibs.store.storage import File

def write(out, version):
    index, file = Index(out, out.parent / "kept"), File.of(b"%d" % version)
    names = ["variant.json", "same", f"sub/only{version}"]
    for cpu in ("a", "b", "c")[version : version + 2]:
        index.put(index.checked(Part(cpu, {f"t/{cpu}/wave32/{name}": file for name in names})))
    index.drop("a" if version else "c")
    index.put(index.checked(Part("headers", {"h/same.h": file, f"h/{version}/h.h": file})))
    index.finish({})

def dying(call):
    def counted(*arguments, **options):
        return call(*arguments, **options) if left.pop() else os._exit(1)
    return counted

for step in range(10_000):
    for then in (0, 1):
        write(out := Path(sys.argv[1], f"{step}-{then}", "out"), 0)
        (out / "t/b/wave32/sub/mine").write_text("mine")
        if not (child := os.fork()):
            left = [False, *[True] * step]
            for name in ("link", "mkdir", "rename", "replace", "rmdir", "unlink"):
                setattr(os, name, dying(getattr(os, name)))
            write(out, 1)
            os._exit(0)
        has_died = os.waitpid(child, 0)[1]
        for folder in out.glob("t/*/wave32"):
            if (folder / "variant.json").exists():
                assert (folder / "same").read_text() == (folder / "variant.json").read_text()
        write(out, then)
    if not has_died:
        break
"""


def test_a_death_at_each_step_of_writing_is_finished_or_undone(tmp_path):
    run(sys.executable, "-c", DIES_AT_A_STEP, tmp_path)
    for then in (0, 1):
        outcomes = [
            (digests(out), sorted(path.relative_to(out) for path in out.rglob("*")))
            for out in tmp_path.glob(f"*-{then}")
        ]
        assert len(outcomes) > 40 and all(outcome == outcomes[0] for outcome in outcomes)
        assert "out/t/b/wave32/sub/mine" in outcomes[0][0]
