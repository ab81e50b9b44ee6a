"""An override header applies wherever its name is included, and nowhere else."""

import re

import pytest

from devlibs import Multilib

GENERIC, OVERRIDE = "#define V 9", "#define V 11"
RETURNS_V = "int f(void) { return V; }"


def values(project, library="lib"):
    project.build()
    modules = (project.ir(*variant, library) for variant in [("gfx90a", 64), ("gfx1100", 32)])
    return [int(re.search(r"@f\(.*\n  ret i32 (\d+)", ir)[1]) for ir in modules]


def lay_out(project, include, files, name="lib", settings="include: [inc]\noverrides: {gfx11: o}"):
    project.matrix("gfx90a: 64, gfx1100: 32")
    project.library({"f.c": f"#include {include}\n{RETURNS_V.replace('f(', name.replace('lib', 'f') + '(')}"}, settings, name)  # fmt: skip
    for path, text in ({"inc/empty.h": "", "o/empty.txt": ""} | files).items():
        project.write(f"libs/{name}/{path}", text + "\n")
    return project


@pytest.mark.parametrize(
    ("include", "files"),
    [
        ("<api.h>", {"include/api.h": '#include "v.h"', "include/v.h": GENERIC, "o/v.h": OVERRIDE}),
        ("<v.inl>", {"inc/v.inl": GENERIC, "o/v.inl": OVERRIDE}),
        ("<a/api.h>", {"inc/a/api.h": '#include "v.h"', "inc/a/v.h": GENERIC, "o/a/v.h": OVERRIDE}),
        ("<a/api.h>", {"inc/a/api.h": '#include "v.h"', "inc/a/v.h": GENERIC, "o/v.h": OVERRIDE}),
        ('"../far/api.h"', {"far/api.h": '#include "v.h"', "far/v.h": GENERIC, "o/v.h": OVERRIDE}),
        ("<a/api.h>", {"inc/a/api.h": '#include "v.h"', "inc/a/v.h": f"#ifdef __GFX11__\n#include <absent.h>\n#endif\n{GENERIC}", "o/v.h": OVERRIDE}),
        ('"v.h"', {"src/v.h": GENERIC, "o/v.h": '#include "w.h"', "o/w.h": OVERRIDE, "src/w.h": "#error"}),
        ("<v.h>", {"inc/v.h": GENERIC, "o/v.h": f"#include_next <v.h>\n#if V == 9\n#undef V\n{OVERRIDE}\n#endif"}),
        ('"v.h"', {"src/v.h": GENERIC, "o/v.h": f'#include "../src/v.h"\n#if V == 9\n#undef V\n{OVERRIDE}\n#endif'}),
    ],
    ids=["public", "any suffix", "by path", "by name", "outside", "generic fails", "beside the override", "include_next", "extending"],
)  # fmt: skip
def test_it_applies(project, include, files):
    assert values(lay_out(project, include, files)) == [9, 11]


def test_a_header_of_another_name_stays(project):
    files = {"inc/sys/v.h": GENERIC, "o/v.h": OVERRIDE}
    assert values(lay_out(project, "<sys/v.h>", files)) == [9, 9]


@pytest.mark.parametrize(
    ("include", "own", "expected"),
    [("<v.h>", {}, 11), ("<api.h>", {}, 11), ('"v.h"', {"src/v.h": "#define V 9"}, 9)],
)
def test_a_library_sees_the_overrides_of_one_that_it_needs(project, include, own, expected):
    files = {"inc/api.h": '#include "v.h"', "inc/v.h": GENERIC, "o/v.h": OVERRIDE}
    lay_out(project, "<v.h>", files, name="base")
    assert values(lay_out(project, include, own, settings="needs: base")) == [9, expected]


def test_a_kernel_sees_the_public_header_that_its_variant_was_built_with(project):
    files = {"include/api.h": '#include "v.h"', "include/v.h": GENERIC, "o/v.h": OVERRIDE}
    lay_out(project, "<api.h>", files).build()
    kernel = "#include <api.h>\n__attribute__((amdgpu_kernel)) void k(int *p) { *p = V; }"
    for cpu, value in (("gfx90a", 9), ("gfx1100", 11)):
        linked = Multilib(project.dist).link(project.write("k.c", kernel), cpu, emit="ir")
        assert f"store i32 {value}," in linked.decode()
