"""devlibs package, read back by tar, dpkg and pip."""

import hashlib
import json
import os
import sys
import tarfile
import zipfile

import pytest

from support import Project, attempt, devlibs, digests, refusal, run

SHARES = ["common", "gfx10-3", "gfx11", "gfx90a"]
LICENSE = b"Anyone may use this.\n"
LABEL = ("--name", "gpu-libs", "--version", "1.2")


def package(dist, out, *more, **options):
    printed = devlibs("package", "--dist", dist, "--out", out, *LABEL, *more, **options)
    return sorted(printed.splitlines())


def unpack(tarballs, folder):
    for path in tarballs:
        with tarfile.open(path) as tar:
            tar.extractall(folder, filter="data")
    return folder / "gpu-libs-1.2"


@pytest.fixture(scope="module")
def reference(small, tmp_path_factory):
    """What `install` gives."""
    prefix = tmp_path_factory.mktemp("reference")
    devlibs("install", "--dist", small.dist, "--prefix", prefix)
    return digests(prefix)


@pytest.mark.parametrize("split", [[], ["--split"]])
def test_tarballs_unpack_to_an_installation(small, reference, tmp_path, split):
    made = package(small.dist, tmp_path / "out", *split)
    names = [f"gpu-libs-llvm22-{share}" for share in SHARES] if split else ["gpu-libs-llvm22"]
    assert made == [f"{tmp_path}/out/{name}-1.2.tar.xz" for name in names]
    prefix = unpack(made, tmp_path)
    assert digests(prefix) == reference
    devlibs("uninstall", "--prefix", prefix)
    assert not digests(prefix)


def test_a_family_tarball_has_its_variants_the_licence_and_a_checksum(small, tmp_path):
    package(small.dist, tmp_path / "out", "--split")
    tarball = tmp_path / "out/gpu-libs-llvm22-gfx11-1.2.tar.xz"
    checksum = f"{hashlib.sha256(tarball.read_bytes()).hexdigest()}  {tarball.name}\n"
    assert tarball.with_name(f"{tarball.name}.sha256").read_text() == checksum
    prefix = unpack([tarball], tmp_path)
    listed = json.loads(devlibs("list", "--dist", prefix, "--json"))
    assert [variant["cpu"] for variant in listed] == ["gfx11-generic", "gfx1100", "gfx1100"]
    assert (prefix / "lib/devlibs/lib/llvm-22/licenses/lib/LICENSE").read_bytes() == LICENSE


@pytest.mark.real_tools
def test_dpkg_installs_families_and_llvm_versions_side_by_side(small, small_19, tmp_path):
    maintainer = "A. $(Packager) `x` <packager@example.org>"
    debs = package(small.dist, tmp_path, "--format", "deb", "--split", "--maintainer", maintainer)
    debs += package(small_19, tmp_path, "--format", "deb")
    assert run("dpkg-deb", "--field", debs[0], "Maintainer") == f"{maintainer}\n"
    (root := tmp_path / "root").mkdir()
    dpkg = ("dpkg", f"--root={root}", f"--log={tmp_path}/log", "--force-not-root,bad-path")
    assert "depends on gpu-libs-llvm22-common" in attempt(*dpkg, "--install", debs[1]).stderr
    run(*dpkg, "--install", *debs)
    for name in (*(f"llvm22-{share}" for share in SHARES), "llvm19"):
        assert LICENSE in (root / f"usr/share/doc/gpu-libs-{name}/copyright").read_bytes()
    link = ("link", small.root / "kernel.c", "--dist", root / "usr", "-o", tmp_path / "k")
    devlibs(*link, "--mcpu", "gfx1030")
    devlibs(*link, "--mcpu", "gfx1100", "--llvm", "/usr/lib/llvm-19")
    assert "found no file list" in refusal("uninstall", "--prefix", root / "usr")
    (whole,) = package(small.dist, tmp_path, "--format", "deb")
    assert "conflicting packages" in attempt(*dpkg, "--install", whole).stderr
    run(*dpkg, "--remove", "gpu-libs-llvm22-gfx11")
    assert "/llvm-19/" in devlibs("select", "--dist", root / "usr", "--mcpu", "gfx1100")


def test_devlibs_finds_a_data_wheel_by_itself(small, tmp_path):
    wheels = package(small.dist, tmp_path / "out", "--format", "wheel", "--split")
    for wheel in map(zipfile.ZipFile, wheels):
        (name,) = (name for name in wheel.namelist() if ".dist-info/licenses/" in name)
        assert wheel.read(name) == LICENSE
    pip = (sys.executable, "-m", "pip", "--isolated", "install", "--no-index", "--no-cache-dir")
    run(*pip, "-f", tmp_path / "out", "--target", tmp_path / "site", "gpu-libs-llvm22-gfx11")
    found = {"env": os.environ | {"PYTHONPATH": f"{tmp_path}/site"}, "cwd": tmp_path}
    assert f"{tmp_path}/site/" in devlibs("select", "--mcpu", "gfx1151", **found)
    assert "serves gfx90a" in refusal("select", "--mcpu", "gfx90a", **found)
    # The header comes with the common wheel, which pip has pulled in.
    devlibs("link", small.root / "kernel.c", "--mcpu", "gfx1100", "-o", "k.hsaco", **found)


def test_searching_loads_no_heavy_module(small):
    script = (
        "import sys; from devlibs import cli; sys.argv[1:] = ['select', '--mcpu', 'gfx90a']; "
        "assert cli.main() == 0; print(*sys.modules)"
    )
    loaded = run(sys.executable, "-c", script, cwd=small.root).split()
    assert not {"importlib.metadata", "devlibs.packaging", "yaml", "SCons"} & set(loaded)


@pytest.mark.parametrize(
    "kind", ["tar", "wheel", pytest.param("deb", marks=pytest.mark.real_tools)]
)
def test_packages_are_reproducible_and_dated_by_source_date_epoch(small, copy, tmp_path, kind):
    def made(dist, name, umask=0o022, **variables):
        environment = {k: v for k, v in os.environ.items() if k != "SOURCE_DATE_EPOCH"} | variables
        package(dist, tmp_path / name, "--format", kind, env=environment, umask=umask)
        return digests(tmp_path / name)

    for path in copy.dist.rglob("*"):
        path.chmod(0o700)
        os.utime(path, (1e9, 1e9))
    odd = {"TZ": "JST-9", "LC_ALL": "C", "PYTHONHASHSEED": "7"}
    assert made(small.dist, "one") == made(copy.dist, "other", 0o077, **odd)
    made(small.dist, "dated", SOURCE_DATE_EPOCH="1700000000")
    path = min((tmp_path / "dated").iterdir())
    if kind == "wheel":
        times = {entry.date_time for entry in zipfile.ZipFile(path).infolist()}
        assert times == {(2023, 11, 14, 22, 13, 20)}
    elif kind == "tar":
        with tarfile.open(path) as tar:
            assert {entry.mtime for entry in tar} == {1700000000}
    else:
        listing = run("dpkg-deb", "--contents", path, env=os.environ | {"TZ": "UTC"})
        assert all(" root/root " in e and " 2023-11-14 22:13 " in e for e in listing.splitlines())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--name", "../up"], "cannot be a package's name"),
        (["--version", "v1"], "cannot be a package's version"),
        (["--maintainer", "Me\nDepends: other"], "use one line"),
        (["--libdir", "../lib"], "a path inside the prefix"),
        (["--prefix", "usr"], "an absolute path"),
        (["--version", "1~rc", "--format", "tar", "--format", "wheel"], "a wheel's version"),
    ],
)
def test_a_faulty_label_is_refused_and_leaves_nothing(small, tmp_path, arguments, cause):
    assert cause in refusal("package", "--dist", small.dist, *arguments, cwd=tmp_path)
    assert not digests(tmp_path)


def test_it_replaces_its_own_package_and_no_other_file(small, tmp_path):
    (path,) = package(small.dist, tmp_path)
    whole = digests(tmp_path)
    package(small.dist, tmp_path, "--target", "gfx90a")
    assert digests(tmp_path).keys() == whole.keys() and digests(tmp_path) != whole
    (tmp_path / path).write_text("not from devlibs")
    assert "is in the way" in refusal("package", "--dist", small.dist, "--out", tmp_path, *LABEL)
    assert (tmp_path / path).read_text() == "not from devlibs"


def test_a_library_without_a_licence_is_pointed_out(project):
    project.library({"a.ll": "define void @a() { ret void }"}).build()
    done = attempt(sys.executable, "-m", "devlibs", "package", cwd=project.root)
    assert done.returncode == 0 and "no licence file is packaged for lib" in done.stderr


@pytest.mark.real_tools
def test_rocm_packages_carry_amds_licence(rocm_19, tmp_path):
    prefix = unpack(package(rocm_19, tmp_path, "--target", "gfx90a"), tmp_path)
    licence = prefix / "lib/devlibs/rocm/llvm-19/licenses/ocml/LICENSE.TXT"
    assert "Advanced Micro Devices" in licence.read_text()


@pytest.fixture(scope="module")
def two_sets(tmp_path_factory):
    """The builds of `base`, which has three libraries, and of `user`, which needs one of them."""
    base, user = (Project(tmp_path_factory.mktemp(name)) for name in ("base", "user"))
    base.matrix("gfx1100: 32, gfx1101: 32", "name: base\nversion: 2.5-1")
    base.library({"a.ll": "define void @low() { ret void }"}, name="low")
    base.library({"a.ll": "define void @spare() { ret void }"}, name="spare")
    calling = "declare void @low()\ndefine void @{}() {{ call void @low() ret void }}"
    base.library({"a.ll": calling.format("high")}, "needs: low", "high")
    base.write("LICENSE", b"Copyright 2027 The authors\n" + LICENSE)
    base.build()
    user.matrix("gfx1100: 32", "name: my_user").library(
        {"a.ll": calling.format("app")}, "needs: base/low"
    )
    user.write("LICENSE", "Apache License\nVersion 2.0, January 2004\n")
    user.build(env=os.environ | {"DEVLIBS_PATH": str(base.dist)})
    return base.dist, user.dist


def sets_in(prefix):
    listed = json.loads(devlibs("list", "--dist", prefix, "--json"))
    return {each["sets"][0]["name"]: sorted(each["sets"][0]["libraries"]) for each in listed}


def test_a_package_holds_chosen_libraries_and_stores_equal_files_once(two_sets, tmp_path):
    made = devlibs("package", "--dist", two_sets[0], "--library", "high", "--out", tmp_path)
    assert made == f"{tmp_path}/base-llvm22-2.5-1.tar.xz\n"
    run("tar", "-xf", made.strip(), cwd=tmp_path)
    prefix = tmp_path / "base-2.5-1"
    assert sets_in(prefix) == {"base": ["high", "low"]}
    assert not [
        p
        for p in prefix.rglob("*")
        if "spare" in p.name or (p.is_file() and b"libspare" in p.read_bytes())
    ]
    assert [path.stat().st_nlink for path in prefix.rglob("low.bc")] == [2, 2]
    devlibs("verify", "--dist", prefix, "--target", "gfx1100")


@pytest.mark.real_tools
def test_sets_packages_pass_lintian_and_install_together(two_sets, tmp_path):
    base, user = (
        devlibs("package", "--dist", d, "--format=deb", "--out", tmp_path).strip() for d in two_sets
    )
    assert "E: " not in run("lintian", "--allow-root", "--fail-on", "error", base, user)
    (root := tmp_path / "root").mkdir()
    dpkg = ("dpkg", f"--root={root}", f"--log={tmp_path}/log", "--force-not-root,bad-path")
    assert "depends on devlibs-set-base-llvm22" in attempt(*dpkg, "--install", user).stderr
    run(*dpkg, "--install", base, user)
    assert run(*dpkg, "--verify") == ""
    assert sets_in(root / "usr").keys() == {"base", "my_user"}
    assert [path.stat().st_nlink for path in root.rglob("low.bc")] == [2, 2]


def test_sets_install_and_uninstall_independently(two_sets, tmp_path):
    devlibs("install", "--dist", two_sets[0], "--prefix", tmp_path)
    alone = digests(tmp_path)
    devlibs("install", "--dist", two_sets[1], "--prefix", tmp_path)
    assert alone.items() < digests(tmp_path).items()
    assert "has the sets base, my_user; name some" in refusal("uninstall", "--prefix", tmp_path)
    devlibs("uninstall", "--prefix", tmp_path, "--set", "my_user")
    assert digests(tmp_path) == alone


def test_a_killed_package_leaves_no_litter(small, tmp_path):
    """It dies at the last moment at which it is still packing."""
    script = """import os, sys, zipfile
from devlibs import cli
zipfile.ZipFile.close = lambda self: os.kill(os.getpid(), 9)
cli.main()"""
    command = ("package", "--dist", small.dist, "--format=tar", "--format=deb", "--format=wheel")
    scratch = os.environ | {"TMPDIR": str(tmp_path)}
    assert (
        attempt(sys.executable, "-c", script, *command, cwd=tmp_path, env=scratch).returncode == -9
    )
    assert not any(tmp_path.iterdir())
