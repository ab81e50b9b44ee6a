"""Our own sdist and wheel, the manual page, completion and the Debian recipe."""

import os
import re
import shlex
import sys
import tarfile
import venv
import zipfile

import pytest

from devlibs import __version__, cli
from support import CHECKOUT, devlibs, digests, run, variant_folder

NAME = f"devlibs-{__version__}"


@pytest.fixture(scope="module")
def source(tmp_path_factory, fresh_checkout):
    return fresh_checkout(tmp_path_factory.mktemp("source"))


@pytest.fixture(scope="module")
def release(source, tmp_path_factory):
    """The sdist, and the wheel that is made from it, in a checkout that has built something."""
    for name in ("dist/devlibs.json", "dist.build/sconsign", "packages/a.tar.xz"):
        (source / name).parent.mkdir()
        (source / name).touch()
    out = tmp_path_factory.mktemp("release")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", out, source)
    return out / f"{NAME}.tar.gz", out / f"{NAME}-py3-none-any.whl"


def test_the_wheel_holds_the_package_the_bundled_project_and_nothing_else(source, release):
    expected = {f"devlibs/{name}" for name in digests(source / "site_scons/devlibs")}
    expected |= {f"devlibs/bundled/libs/{name}" for name in digests(source / "libs")}
    expected |= {"devlibs/bundled/variants.yaml", "devlibs/bundled/LICENSE"}
    described = ("METADATA", "WHEEL", "RECORD", "entry_points.txt", "licenses/LICENSE")
    expected |= {f"{NAME}.dist-info/{name}" for name in described}
    assert set(zipfile.ZipFile(release[1]).namelist()) == expected
    assert {"devlibs/py.typed", "devlibs/skeleton/SConstruct.in"} <= expected


def test_the_sdist_holds_the_sources_and_no_output(release):
    with tarfile.open(release[0]) as tar:
        tops = {name.split("/")[1] for name in tar.getnames()}
    assert {"SConstruct", "LICENSE", "debian", "libs", "variants.yaml"} <= tops
    assert not {"dist", "dist.build", "packages"} & tops


@pytest.mark.parametrize("origin", ["wheel", pytest.param("git", marks=pytest.mark.real_tools)])
def test_installed_elsewhere_it_builds_and_links(
    source, release, bundled_dist, bundled_kernel, tmp_path, origin
):
    if origin == "git":
        git = ("git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.org")
        for step in ("init", "add --all", "commit --message=test --no-gpg-sign"):
            run(*git, *step.split())
    venv.create(home := tmp_path / "venv", symlinks=True)
    # The dependencies are borrowed, so that the test needs no network.
    (packages,) = home.glob("lib/python*/site-packages")
    (packages / "borrowed.pth").write_text(
        "\n".join(p for p in sys.path if p.endswith("-packages"))
    )
    options = ("--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir", "--no-compile")
    wanted = release[1] if origin == "wheel" else f"git+{source.as_uri()}"
    run(home / "bin/python", "-m", "pip", "install", "--ignore-installed", *options, wanted)

    def installed(*arguments):
        return run(home / "bin/devlibs", *arguments, cwd=tmp_path)

    location = run(home / "bin/python", "-c", "import devlibs; print(devlibs)", cwd=tmp_path)
    assert str(packages) in location
    assert installed("--version") == f"devlibs {__version__}\n"
    installed("build", "--target", "gfx90a")
    built, expected = (variant_folder(d, "gfx90a", 64) for d in (tmp_path / "dist", bundled_dist))
    assert digests(built) == digests(expected)
    assert (tmp_path / "dist/licenses/wave/LICENSE").read_text().startswith("MIT License")
    installed("link", bundled_kernel, "--mcpu", "gfx90a", "-o", "kernel.hsaco")
    assert b"run.kd" in (tmp_path / "kernel.hsaco").read_bytes()


@pytest.mark.real_tools
def test_man_shows_every_command_and_the_page_is_reproducible():
    dated = os.environ | {"SOURCE_DATE_EPOCH": "1700000000", "MANWIDTH": "200"}
    page = devlibs("manual", env=dated)
    assert page == devlibs("manual", env=dated | {"COLUMNS": "40", "TZ": "JST-9"})
    shown = run("man", "--local-file", "-", input=page, env=dated)
    for words in ("2023-11-14", "--from-rocm", "DEVLIBS_PATH", *cli.COMMANDS.values()):
        assert words in shown


@pytest.mark.real_tools
def test_bash_completes_commands_options_processors_and_folders(tmp_path):
    (tmp_path / "completion").write_text(devlibs("completion", "bash"))
    (tmp_path / "compiled").mkdir()

    def offered(line):
        script = (
            'source ./completion; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
            "$(complete -p devlibs | grep -o '_shtab[a-z_]*'); echo \"${COMPREPLY[@]}\""
        )
        return run("bash", "-c", script, "bash", *line.split(), cwd=tmp_path).split()

    assert offered("devlibs unin") == ["uninstall"]
    assert offered("devlibs install --dest") == ["--destdir"]
    assert offered("devlibs select --mcpu gfx120") == ["gfx1200", "gfx1201"]
    assert offered("devlibs build --out comp") == ["compiled"]


@pytest.mark.real_tools
def test_the_debian_recipe_builds_packages_that_work(fresh_checkout, bundled_kernel, tmp_path):
    checkout, root = fresh_checkout(tmp_path / "devlibs"), tmp_path / "root"
    # This Python has the build dependencies, though dpkg does not know of them.
    settings = {"PYTHON": sys.executable, "DEVLIBS_ARGUMENTS": "targets=gfx90a"}
    building = ("dpkg-buildpackage", "--build=binary", "--no-sign", "--no-check-builddeps")
    run(*building, cwd=checkout, env=os.environ | settings)
    for name in ("devlibs", "devlibs-data-llvm19"):
        run("dpkg-deb", "--extract", tmp_path / f"{name}_{__version__}_all.deb", root)
    for name in ("man/man1/devlibs.1.gz", "bash-completion/completions/devlibs"):
        assert (root / "usr/share" / name).stat().st_size
    assert not list(root.rglob("file-lists"))
    run("lintian", "--allow-root", "--fail-on", "error", *tmp_path.glob("*.deb"))
    packaged = os.environ | {"PYTHONPATH": f"{root}/usr/lib/python3/dist-packages"}
    request = ("--dist", root / "usr", "--mcpu", "gfx90a", "--llvm", "/usr/lib/llvm-19")
    command = (sys.executable, root / "usr/bin/devlibs", "link", bundled_kernel, *request)
    run(*command, "-o", tmp_path / "k.hsaco", env=packaged)
    assert b"run.kd" in (tmp_path / "k.hsaco").read_bytes()


def test_the_recipe_has_our_version():
    assert (CHECKOUT / "debian/changelog").read_text().startswith(f"devlibs ({__version__})")


def test_the_guide_shows_commands_that_exist():
    guide = (CHECKOUT / "docs/packaging.md").read_text()
    blocks = "".join(re.findall(r"```sh\n(.*?)```", guide, re.S))
    shown = [shlex.split(line) for line in re.findall(r"^devlibs ([^>\n]*)", blocks, re.M)]
    used = {cli.parser().parse_args(words).command for words in shown}
    assert used >= {"build", "install", "uninstall", "package", "manual", "completion"}
