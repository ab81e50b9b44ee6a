"""OpenCL's default header is precompiled once, and kept for as long as it is right."""

import re

import pytest

from support import DEVLIBS, devlibs, digests, run

pytestmark = pytest.mark.real_tools

SHADOW = "libs/lib/include/opencl-c-base.h"
SETTINGS = "include: include\nflags: [-cl-std=CL2.0, -DUNUSED=1]"


def source(name, factor=1):
    return f"#ifndef V\n#define V 1\n#endif\nint {name}(void) {{ return V * {factor} + CHAR_BIT; }}"


@pytest.fixture
def built(project):
    project.write("libs/lib/include/empty.h", "")
    project.library({f"{name}.cl": source(name) for name in "abc"}, SETTINGS).build()
    return project


def returned(project):
    return [int(number) - 8 for number in re.findall(r"ret i32 (\d+)", project.ir())]


def kept(project):
    return list(project.root.glob("dist.build/.compiler/header-*"))


def test_an_edit_uses_it_and_gives_the_bytes_of_a_clean_build(built, tmp_path):
    built.write("libs/lib/src/a.cl", source("a", 5))
    trace = ("strace", "-f", "-s99", "-e", "trace=execve", "-o", log := tmp_path / "log")
    run(*trace, *DEVLIBS, "build", built.root)
    assert "-include-pch" in log.read_text() and "-emit-pch" not in log.read_text()
    assert returned(built) == [5, 1, 1]
    devlibs("build", built.root, "--out", tmp_path / "clean")
    assert digests(built.dist) == digests(tmp_path / "clean")


def test_a_header_that_appears_changes_and_goes_is_followed(built):
    for value in (2, 3):
        built.write(SHADOW, f"#include_next <opencl-c-base.h>\n#define V {value}\n")
        built.build()
        assert returned(built) == [value] * 3
        built.write("libs/lib/src/a.cl", source("a", 5))
        built.build()
        assert returned(built) == [5 * value, value, value]
        built.write("libs/lib/src/a.cl", source("a"))
    (built.root / SHADOW).unlink()
    built.build()
    assert returned(built) == [1] * 3


def test_other_flags_replace_it(built):
    built.library({}, SETTINGS.replace("UNUSED=1", "V=7")).build()
    assert returned(built) == [7] * 3 and len(kept(built)) == 1


def test_damage_to_it_changes_nothing(built):
    (path,) = kept(built)
    path.write_bytes(path.read_bytes()[:-1000] + bytes(1000))
    built.write("libs/lib/src/a.cl", source("a", 5))
    built.build()
    assert returned(built) == [5, 1, 1]
