"""Running the stock tools."""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path

from devlibs.consumers import generated
from devlibs.files import write_atomically
from devlibs.store.catalogue import Catalogue
from support import CHECKOUT, attempt, devlibs, run

EXAMPLES = CHECKOUT / "examples"
AWKWARD = 'it\'s a "GPU" $HOME #1 é'
AMDGCN = "--target=amdgcn-amd-amdhsa"
HIP_DEVICE = ("-nogpuinc", "--offload-device-only", "--no-gpu-bundle-output")
KERNELS = {
    "hip": (*HIP_DEVICE, EXAMPLES / "hip/scan.hip"),
    "opencl": ("-cl-std=CL2.0", EXAMPLES / "opencl/scan.cl"),
    "lto": (EXAMPLES / "lto/scan.c",),
}


def clang(*arguments, **options):
    """Run a clang command that must succeed without a word."""
    done = attempt("clang-22", *arguments, **options)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return done.stdout


def clang_error(*arguments, **options):
    done = attempt("clang-22", *arguments, **options)
    assert done.returncode == 1 and "Stack dump" not in done.stderr, done.stderr
    return done.stderr


def select(dist, consumer, mcpu, *more, **options):
    return devlibs("select", "--dist", dist, "--mcpu", mcpu, "--flags", consumer, *more, **options)


def flags(*arguments, **options):
    return shlex.split(select(*arguments, **options))


def disassembly(code_object):
    return run("llvm-objdump-22", "-d", code_object)


def target_of(code_object):
    """The target ID and the wave size in a code object's metadata."""
    lines = run("llvm-readelf-22", "--notes", code_object).splitlines()
    values = dict(line.split(maxsplit=1) for line in lines if len(line.split()) == 2)
    return "gfx" + values["amdhsa.target:"].strip("'").split("-gfx")[1], int(
        values[".wavefront_size:"]
    )


def embedded(program, arch):
    """Take one processor's code object out of an OpenMP program."""
    images, code_object = Path(f"{program}.images"), Path(f"{program}.{arch}")
    run("llvm-objcopy-22", f"--dump-section=.llvm.offloading={images}", program)
    data = images.read_bytes()
    for number, start in enumerate(data.split(b"\x10\xff\x10\xad")[1:]):
        (part := Path(f"{images}{number}")).write_bytes(b"\x10\xff\x10\xad" + start)
        if f"\0{arch}\0".encode() in start[:256]:
            run("llvm-offload-binary-22", part, f"--image=file={code_object},arch={arch}")
    return code_object


def part_of(dist, destination, *targets):
    """Some of a build's variants in another place, as an installation would have them."""
    for target in targets:
        (folder,) = dist.glob(f"*/{target}")
        shutil.copytree(folder, destination / folder.relative_to(dist))
    if (dist / "include").is_dir():
        shutil.copytree(dist / "include", destination / "include")
    for name, data in generated.root_files(Catalogue([destination]).manifests()).items():
        write_atomically(destination / name, data)
    return destination


# In a process of its own, as Triton's LLVM must not meet llvmlite's.
_TRITON = """
import json, sys
from pathlib import Path
import triton, triton.language as tl
from triton.language import core
from sine import compile_for, sine

@core.extern
def wave_sine(x, _semantic=None):
    f32 = core.dtype("fp32")
    for name in ("dl_wave_reduce_add_f32", "dl_sin_f32"):
        x = core.extern_elementwise("", "", [x], {(f32,): (name, f32)}, False, _semantic=_semantic)
    return x

@triton.jit
def bundled(out, x):
    i = tl.arange(0, 256)
    tl.store(out + i, wave_sine(tl.load(x + i)))

@core.extern
def both(x, _semantic=None):
    f32 = core.dtype("fp32")
    for name in ("one", "mine"):
        x = core.extern_elementwise("", "", [x], {(f32,): (name, f32)}, False, _semantic=_semantic)
    return x

@triton.jit
def sets(out, x):
    i = tl.arange(0, 256)
    tl.store(out + i, both(tl.load(x + i)))

for number, (kernel, arch, libs) in enumerate(json.loads(sys.argv[1])):
    made = compile_for(arch, libs, globals()[kernel]).asm
    Path(f"{number}.ll").write_text(made["llir"])
    Path(f"{number}.hsaco").write_bytes(made["hsaco"])
"""


def triton(folder, *jobs, runner=run):
    (folder / "compile.py").write_text(_TRITON)
    environment = os.environ | {
        "PYTHONPATH": str(EXAMPLES / "triton"),
        "PYTHONDONTWRITEBYTECODE": "1",
        "TRITON_CACHE_DIR": str(folder / "cache"),
    }
    return runner(sys.executable, "compile.py", json.dumps(jobs), cwd=folder, env=environment)
