"""scons install, uninstall and package, with the checkout's own SConstruct."""

import shutil

import pytest

from support import CHECKOUT, SCONS, attempt, devlibs, digests, run


@pytest.fixture
def root(copy):
    shutil.copy(CHECKOUT / "SConstruct", copy.root)
    return copy.root


def test_install_and_uninstall_match_the_commands(root, tmp_path):
    stage, other = tmp_path / "stage $x", tmp_path / "other"
    run(*SCONS, "install", "prefix=/usr", "libdir=lib64", f"DESTDIR={stage}", cwd=root)
    devlibs("install", "--prefix", "/usr", "--libdir", "lib64", "--destdir", other, cwd=root)
    assert digests(stage) == digests(other) != {}
    run(*SCONS, "uninstall", "--prefix=/usr", "--libdir=lib64", f"--destdir={stage}", cwd=root)
    assert not digests(stage)
    run(*SCONS, "install", "targets=gfx90a", f"prefix={stage}", cwd=root)
    assert [path.parts[-3] for path in stage.rglob("variant.json")] == ["gfx90a"]


def test_package_matches_the_command_and_is_not_a_default(root, tmp_path):
    run(*SCONS, cwd=root)
    assert not (root / "packages").exists()
    run(*SCONS, "package", "format=tar,wheel", "split=yes", "version=2", "targets=gfx90a", cwd=root)
    choice = ("--format", "tar", "--format", "wheel", "--split", "--version", "2")
    devlibs("package", *choice, "--target", "gfx90a", "--out", tmp_path / "out", cwd=root)
    assert digests(root / "packages") == digests(tmp_path / "out") != {}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["install"], "install needs a prefix"),
        (["package", "split=maybe"], "split=yes or split=no"),
        (["package", "format=rpm"], "use tar, deb, wheel"),
    ],
)
def test_a_faulty_argument_gets_one_message(root, arguments, cause):
    done = attempt(*SCONS, *arguments, cwd=root)
    assert done.returncode and cause in done.stderr and "Traceback" not in done.stderr
