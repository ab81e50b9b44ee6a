"""Whatever is wrong with a file, our readers read it or refuse it."""

import contextlib
import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from devlibs import DevlibsError, InputError, Multilib
from devlibs.inspection import check, gathering
from devlibs.llvm import archive, bitstream
from devlibs.llvm.toolchain import Toolchain
from devlibs.store.manifest import Manifest
from support import Project, bitcode_of, devlibs, refusal

KERNEL = """
declare i32 @f()
define amdgpu_kernel void @k(ptr addrspace(1) %p) "target-cpu"="gfx1100" {
  %v = call i32 @f()
  store i32 %v, ptr addrspace(1) %p
  ret void
}"""
BITCODE = bitcode_of(KERNEL)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("damaged")).matrix("gfx1100: 32")
    project.library({"a.c": "int f(void) { return 1; }"}).build()
    return project


@st.composite
def damaged(draw, data):
    edited = bytearray(data)
    for _ in range(draw(st.integers(1, 4))):
        edited[draw(st.integers(0, len(data) - 1))] = draw(st.integers(0, 255))
    return bytes(edited[: draw(st.just(len(data)) | st.integers(0, len(data)))])


@settings(max_examples=300)
@given(
    damaged(archive.write([archive.NewMember(f"member{n}", b"abc", [f"s{n}"]) for n in range(2)]))
)
def test_archives(data):
    with contextlib.suppress(InputError):
        found = [*archive.members(data), *archive.index(data).values()]
        assert all(0 < member.start <= member.end <= len(data) for member in found)


@settings(max_examples=300)
@given(damaged(BITCODE[:64]))
def test_bitcode_headers(data):
    with contextlib.suppress(InputError):
        assert 0 <= bitstream.producer_major(data + BITCODE[64:]) < 1000


@given(data=damaged(BITCODE))
def test_bitcode_never_takes_the_caller_down(built, data):
    with contextlib.suppress(DevlibsError):
        assert Multilib(built.dist).link(data, emit="object").startswith(b"\x7fELF")


def test_code_objects(built, tmp_path):
    code_object = Multilib(built.dist).link(KERNEL, emit="object")

    @settings(max_examples=300)
    @given(damaged(code_object[4:]))
    def attempt(data):
        (tmp_path / "k.o").write_bytes(code_object[:4] + data)
        with contextlib.suppress(InputError):
            found = gathering.gather(tmp_path / "k.o", Toolchain())
            assert check.summary(found) and isinstance(check.faults(found), list)

    attempt()


def test_manifests(built, tmp_path):
    text = (built.folder() / "variant.json").read_bytes()
    folder = tmp_path / built.folder().relative_to(built.dist)
    folder.mkdir(parents=True)

    def replaced(path, value):
        root = parent = json.loads(text)
        for step in path[:-1]:
            parent = parent[step]
        parent[path[-1]] = value
        return json.dumps(root).encode()

    def paths(value, path=()):
        children = (
            enumerate(value)
            if isinstance(value, list)
            else value.items()
            if isinstance(value, dict)
            else ()
        )
        for key, child in children:
            yield from [(*path, key), *paths(child, (*path, key))]

    wrong = st.sampled_from([None, -1, 1.5, "", "../x", [], {}, [[]], {"../x": "y"}, True])

    @settings(max_examples=400)
    @given(
        damaged(text) | st.builds(replaced, st.sampled_from(list(paths(json.loads(text)))), wrong)
    )
    def attempt(data):
        (folder / "variant.json").write_bytes(data)
        with contextlib.suppress(DevlibsError):
            manifest = Manifest.read(folder)
            named = [
                *manifest.archives,
                *manifest.bitcode,
                *(folder / name for name in manifest.files),
            ]
            assert all(folder.resolve() in path.resolve().parents for path in named)
            assert len(manifest.contents()) == len(manifest.libraries)
            assert Multilib(tmp_path).select("gfx1100").as_json()

    attempt()


def test_a_damaged_manifest_is_named_and_spoils_no_other_variant(bundled_dist, tmp_path):
    for target in ("gfx1100", "gfx942"):
        shutil.copytree(
            bundled_dist / "amdgcn-amd-amdhsa" / target, tmp_path / "amdgcn-amd-amdhsa" / target
        )
    path = tmp_path / "amdgcn-amd-amdhsa/gfx942/wave64/variant.json"
    path.write_bytes(path.read_bytes()[:-100])
    assert f"{path} is damaged" in refusal("select", "--dist", tmp_path, "--mcpu", "gfx942")
    assert devlibs("select", "--dist", tmp_path, "--mcpu", "gfx1100")


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.bc", BITCODE[: len(BITCODE) // 2], "src/a.bc: damaged bitcode"),
        ("a.bc", b"", "src/a.bc: is empty"),
        (
            "a.bc",
            bitcode_of('target triple = "x86_64-pc-linux-gnu"'),
            "is built for x86_64-pc-linux-gnu",
        ),
        ("a.a", archive.write([archive.NewMember("m.bc", BITCODE, [])])[:-50], "damaged archive"),
        (
            "a.a",
            archive.write([archive.NewMember("m.o", b"\x7fELF\0", [])]),
            "member m.o: is neither",
        ),
    ],
    ids=["truncated", "empty", "host", "cut archive", "host archive"],
)
def test_library_inputs(project, name, content, expected):
    assert expected in project.library({name: content}).refusal()


def test_no_name_leads_out_of_the_output_folder(project, tmp_path):
    (victim := tmp_path / "victim/variant.json").parent.mkdir()
    victim.write_text("mine")
    member = archive.NewMember(
        "../../../../../../escaped", bitcode_of('@"../../escaped" = addrspace(1) global i8 0'), []
    )
    project.library({"a.a": archive.write([member])}).build()
    (project.dist / "link").symlink_to(victim.parent)
    files = ["../../victim/variant.json", str(victim), "link/variant.json"]
    index = {
        "files": dict.fromkeys(files, ""),
        "variants": dict.fromkeys(["../../victim", "link"], ""),
    }
    project.write("dist/devlibs.json", json.dumps(index))
    manifest = json.loads((path := project.folder() / "variant.json").read_text())
    path.write_text(json.dumps(manifest | {"files": {str(victim): ""}}))
    project.matrix("gfx90a: 64").build()
    assert victim.read_text() == "mine" and not list(tmp_path.rglob("*escaped*"))
