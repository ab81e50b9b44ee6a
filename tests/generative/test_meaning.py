"""Each variant of a random project means what plain clang and lld make of its sources.

DEVLIBS_TEST_ROUNDS sets the number of projects. A failure's number is its seed.
"""

import os
import re
import shutil

import pytest

from building.routes import compiled, computed, lld, on_every_route
from devlibs import Multilib
from generative.mixed_projects import CONTROLS, ISA_VERSIONS, MixedProject, control_value
from support import ir_of, run

pytestmark = pytest.mark.real_tools

ROUNDS = int(os.environ.get("DEVLIBS_TEST_ROUNDS", "4"))


def plain_objects(mixed, root, folder, cpu, wave):
    """Compile a copy of the project for one target, with its overrides moved into place."""
    shutil.copytree(root / "libs", folder)
    for header in folder.glob("*/gfx9/*") if cpu.startswith("gfx9") else ():
        header.replace(header.parents[1] / "include" / header.name)
    objects = {}
    for library in mixed.libraries:
        flags = [f"-I../{each.name}/include" for each in (library, *library.needs)]
        flags += [f'-DOWNER=".{library.name}"', "-fno-threadsafe-statics", "-O0"]
        objects[library.name] = [
            compiled(s.path, cpu, wave, *flags, *mixed.flags(s.path), cwd=folder / library.name)
            for s in library.sources
        ]
    values = {name: control_value(name, cpu, wave) for name in CONTROLS}
    values["__oclc_ISA_version"] = ISA_VERSIONS[cpu]
    lines = (f'@"{name}" = hidden addrspace(4) constant i32 {n}\n' for name, n in values.items())
    (folder / "controls.ll").write_text("".join(lines))
    return objects, compiled("controls.ll", cpu, wave, cwd=folder)


def defined_by(*files):
    """The names that other files can use, less what C++ and HIP add and what is private."""
    names = run("llvm-nm-22", "-gUj", *files).splitlines()
    return {n for n in names if n and not re.match(r"_Z|__hip_cuid|helper\.|llvm\.|.*:$", n)}


def kernel_calling(functions, replaced):
    declared = "".join(
        f"unsigned {f.identifier}(unsigned) {f.label};\n" for f in {*functions, *replaced}
    )
    declared += "".join(f"unsigned {f.identifier}(unsigned x) {{ return ~x; }}\n" for f in replaced)
    calls = "".join(f"out[{n}] = {f.identifier}({n + 1});\n" for n, f in enumerate(functions))
    return f"{declared}__attribute__((amdgpu_kernel)) void k(unsigned *out) {{\n{calls}}}\n"


def differences(mixed, project, scratch, *arguments):
    for name, text in mixed.files.items():
        project.write(name, text)
    project.build(*arguments)
    libraries = Multilib(project.dist)
    for cpu, wave in mixed.targets:
        folder, chosen = scratch / f"{cpu}-{wave}", libraries.select(cpu, wave)
        objects, controls = plain_objects(mixed, project.root, folder, cpu, wave)
        contents = chosen.manifest.contents()
        for name, files in objects.items():
            if differing := defined_by(*files) ^ set(contents[name].exports):
                yield f"{cpu} wave{wave}: the exports of {name} differ in {differing}"
        for count in (2, 12):  # What a function computes must not depend on what else is called.
            functions = mixed.random.choices(mixed.functions, k=count)
            replaced = [f for f in mixed.functions if f.is_weak and mixed.random.random() < 0.3]
            (folder / "k.c").write_text(kernel_calling(functions, replaced))
            inputs = [file for name in contents for file in objects[name]]
            plain = lld(folder, compiled("k.c", cpu, wave, cwd=folder), *inputs, controls)
            expected = computed(plain, count)
            sources = [f.sources[0] for f in functions if len(f.sources) == 1 and f not in replaced]
            for route, linked in on_every_route(chosen, libraries, folder, cpu, wave):
                where = f"{cpu} wave{wave}, {route}"
                results = zip(functions, computed(linked, count), expected, strict=True)
                for function, found, right in (r for r in results if r[1] != r[2]):
                    yield f"{where}: {function.name} gives {found}, not {right}"
                for name in (name for source in sources for name in source.host_variables):
                    if not re.search(
                        rf"^@{name} = (weak\w* )?(?!internal|hidden|\w+ hidden)",
                        ir_of(linked),
                        re.M,
                    ):
                        yield f"{where}: the host cannot find {name}"


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_a_variant_means_what_plain_clang_and_lld_make(project, tmp_path, seed):
    engine = ["--no-system-llvm"] * (seed % 2)
    assert list(differences(MixedProject(seed), project, tmp_path, *engine)) == []
