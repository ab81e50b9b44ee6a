"""Random edits to a project. After each, a build with a cache must equal a clean one.

DEVLIBS_TEST_ROUNDS sets the number of seeds, for a long run.
"""

import os
import random
import shutil
import time

import pytest

from devlibs.llvm.toolchain import Toolchain
from support import DEVLIBS, Project, attempt, bitcode_of, digests

ROUNDS, STEPS = int(os.environ.get("DEVLIBS_TEST_ROUNDS", 3)), 10
LONG_AGO = time.time() - 30 * 86400
# Each may hold each header. Which of them a source finds depends on the flags and on the others.
FOLDERS = ["src", "src/sub", "inc", "inc/sub", "inc2", "rdna", "rdna/sub", "../../common", "../base/include", "../base/rdna"]  # fmt: skip
HEADERS = ["a.h", "b.inl", "c.h"]
WAYS_IN = [
    '#include "{0}"',
    "#include <{0}>",
    '#if __has_include("sub/{0}")\n#include "sub/{0}"\n#endif',
    '#if __has_include("../../../common/{0}")\n#define FOUND 1000\n#endif',
    '#define HAS(x) __has_include(x)\n#if HAS("../inc2/{0}")\n#define FOUND 2000\n#endif',
    "#define TEXT(x) #x\n#if __has_include(<../../../common/{0}>)\n#include TEXT(../../../common/{0})\n#endif",
    '#ifdef __GFX11__\n#include "{0}"\n#endif',
]
FLAGS = [
    "-DFLAG=1",
    "-DFLAG=2",
    "-Iinc2",
    "-Wp,-Iinc2",
    "-iquote inc2",
    "-include a.h",
    "-imacros c.h",
    "@flags.txt",
    "-Xclang -mlink-builtin-bitcode -Xclang linked.data",
    "-g",
    "-O1",
]
MATRICES = ["gfx90a: 64, gfx1100: 32", "gfx1100: all", "gfx11-generic: 32, gfx90a: 64"]
HOOK = """import os, sys
sys.path.insert(0, here := os.path.dirname(__file__))
import helper
def mark(ir):
    return ir.replace("ret i32 77", f"ret i32 {helper.N + int(open(here + '/hook.txt').read())}")
"""


class Editor:
    """Each public method is one thing that a user may do between builds."""

    def __init__(self, folder, seed):
        self.chance, self.folder, self.history = random.Random(seed), folder, []
        self.project = Project(folder / "checkout-0")
        self.arguments = []
        for folder in FOLDERS:
            self._write(f"libs/lib/{folder}/keep.h", "")
        for header in HEADERS:
            self._write(f"libs/base/include/{header}", self._header(header))
        self._write("libs/base/library.yaml", "sources: [base.c]\noverrides: {gfx11: rdna}")
        self._write("libs/base/base.c", "#include <a.h>\nint base(void) { return A; }")
        self._write("libs/lib/src/mark.c", "int marked(void) { return 77; }")
        self._write("hook.py", HOOK)
        for step in (self.edit_hook_helper, self.edit_hook_data, self.edit_wrapper, self.edit_response_file, self.edit_linked_bitcode, self.edit_ir, self.change_flags, self.change_matrix):  # fmt: skip
            step()
        for _ in range(4):
            self.edit_source()
            self.edit_header()
        self.uses_wrapper = self.chance.random() < 0.3

    def _write(self, name, content):
        """Half the time it arrives by renaming, with the age that all the others have."""
        if self.chance.random() < 0.5:
            return self.project.write(name, content)
        os.utime(path := self.project.write(f"{name}.new", content), (LONG_AGO, LONG_AGO))
        return path.replace(self.project.root / name)

    def _number(self):
        return self.chance.randrange(100, 1000)

    def _header(self, name):
        macro = name[0].upper()
        nested = '#include "c.h"\n' if name != "c.h" and self.chance.random() < 0.4 else ""
        return f"{nested}#undef {macro}\n#define {macro} {self._number()}\n"

    def _some(self, pattern):
        root = self.project.root
        paths = sorted([*root.glob(f"libs/{pattern}"), *root.glob(f"common/{pattern}")])
        return self.chance.choice([p for p in paths if p.parent.name != "include"] or [None])

    def edit_source(self):
        number = self.chance.randrange(5)
        ways = [self.chance.choice(WAYS_IN).format(header) for header in self.chance.sample(HEADERS, 2)]  # fmt: skip
        opening = '#include "a.h"\n' * (self.chance.random() < 0.6)  # Several get it precompiled.
        macros = ("A", "B", "C", "FLAG", "FOUND", "RESPONSE", "WRAPPER")
        terms = "".join(f"#ifdef {m}\n + {m} * {n}\n#endif\n" for n, m in enumerate(macros, 1))
        ways = "\n#undef FOUND\n".join(ways)
        text = f"{opening}{ways}\nint linked(void);\nint f{number}(void) {{ return linked() + {self._number()}\n{terms}; }}\n"
        for old in self.project.root.glob(f"libs/lib/src/**/f{number}*.c"):
            old.unlink()
        self._write(f"libs/lib/src/f{number}.c", text)

    def rename_source(self):
        if old := self._some("lib/src/**/f*.c"):
            folder = self.project.root / "libs/lib" / self.chance.choice(FOLDERS[:2])
            old.rename(folder / f"{old.stem[:2]}_{self._number()}.c")

    def edit_header(self):
        name = self.chance.choice(HEADERS)
        self._write(f"libs/lib/{self.chance.choice(FOLDERS)}/{name}", self._header(name))

    def edit_existing_header(self):
        if old := self._some("**/[abc].*[hl]"):
            self._write(str(old.relative_to(self.project.root)), self._header(old.name))

    def move_header(self):
        if old := self._some("**/[abc].*[hl]"):
            old.replace(self.project.root / "libs/lib" / self.chance.choice(FOLDERS) / old.name)

    def remove_header(self):
        if old := self._some("**/[abc].*[hl]"):
            old.unlink()

    def swap_folders(self):
        one, other, spare = (self.project.root / "libs/lib" / n for n in ("inc", "inc2", "spare"))
        for old, new in ((one, spare), (other, one), (spare, other)):
            old.rename(new)

    def change_flags(self):
        flags = self.chance.sample(FLAGS, self.chance.randrange(4))
        overrides = self.chance.choice(["{gfx11: rdna}", "{wave64: rdna}", "{}"])
        settings = f"needs: base\nexternals: linked\ninclude: inc\noverrides: {overrides}"
        self._write("libs/lib/library.yaml", f'sources: "src/**/*"\nflags: {flags}\n{settings}')

    def change_matrix(self):
        hook = "pipeline: {optimizer-last: 'hook.py:mark'}" * (self.chance.random() < 0.5)
        self._write("variants.yaml", f"targets: {{{self.chance.choice(MATRICES)}}}\n{hook}")

    def edit_response_file(self):
        self._write("libs/lib/flags.txt", f"-DRESPONSE={self._number()}")

    def edit_linked_bitcode(self):
        ir = f'target triple = "amdgcn-amd-amdhsa"\ndefine i32 @linked() {{ ret i32 {self._number()} }}'
        self._write("libs/lib/linked.data", bitcode_of(ir))

    def edit_ir(self):
        self._write("libs/lib/src/ir.ll", f"define i32 @ir() {{ ret i32 {self._number()} }}")

    def edit_hook_helper(self):
        self._write("helper.py", f"N = {self._number()}")

    def edit_hook_data(self):
        self._write("hook.txt", str(self._number()))

    def edit_wrapper(self):
        clang = " ".join(Toolchain().compiler().driver)
        self._write("cc", f'#!/bin/sh\nexec {clang} "$@" -DWRAPPER={self._number()}\n').chmod(0o755)

    def build_one_target(self):
        self.edit_existing_header()
        self._build("--target", "gfx90a", "--cache", self.folder / "cache")

    def go_back(self):
        """As with a checkout of an earlier commit, which the cache has seen."""
        for path in self.project.root.iterdir():
            if not path.name.startswith("dist"):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        shutil.copytree(self.chance.choice(self.history), self.project.root, dirs_exist_ok=True)

    def move_to_a_fresh_checkout(self):
        self.project = Project(self.folder / f"checkout-{len(self.history)}")
        shutil.copytree(self.history[-1], self.project.root, dirs_exist_ok=True)
        self.edit_existing_header()

    def damage_a_kept_result(self):
        kept = [*self.project.root.glob("dist.build/**/*"), *self.folder.glob("cache/**/*")]
        if files := sorted(path for path in kept if path.is_file() and path.stat().st_size):
            data = bytearray((path := self.chance.choice(files)).read_bytes())
            data[self.chance.randrange(len(data))] ^= 4
            path.write_bytes(data)
        self.edit_source()

    def _build(self, *arguments, root=None):
        root = root or self.project.root
        wrapper = ["--clang", root / "cc"] * self.uses_wrapper
        done = attempt(*DEVLIBS, "build", root, *wrapper, *arguments)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def _compare(self):
        """Return whether the sources build at all."""
        clean = self.folder / f"clean-{len(self.history)}"
        left_out = shutil.ignore_patterns("dist*", "__pycache__")
        shutil.copytree(self.project.root, clean, ignore=left_out)
        self.history.append(clean)
        built = self._build("--cache", self.folder / "cache")
        expected = self._build("--out", out := clean.with_suffix(".dist"), root=clean)
        assert built.returncode == expected.returncode, built.stderr + expected.stderr
        assert built.returncode or digests(self.project.dist) == digests(out)
        return not built.returncode


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_a_build_after_any_edits_equals_a_clean_one(tmp_path, seed):
    editor = Editor(tmp_path, seed)
    edits = [name for name in vars(Editor) if not name.startswith("_")]
    outcomes = [editor._compare()]
    for _ in range(STEPS):
        for edit in editor.chance.sample(edits, editor.chance.choice([1, 1, 2])):
            print(edit)
            getattr(editor, edit)()
        outcomes.append(editor._compare())
    assert any(outcomes)
    shutil.rmtree(tmp_path)
