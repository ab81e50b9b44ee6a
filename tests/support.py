"""Running the real commands, and small projects to run them on."""

import hashlib
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import llvmlite.binding as llvm

from devlibs.store.manifest import Manifest

CHECKOUT = Path(__file__).parents[1]
DEVLIBS = (sys.executable, "-m", "devlibs")
SCONS = (sys.executable, "-m", "SCons", "-Q")
# Its wheel holds HIP's real headers. Collecting the tests must not need it installed.
TRITON = Path(spec.origin).parent if (spec := find_spec("triton")) else Path("triton is missing")
HIP_HEADERS = (f"--rocm-path={TRITON / 'backends/amd'}", "--hip-version=7.1.0")


def attempt(*command, **options):
    words = [str(word) for word in command]
    return subprocess.run(words, capture_output=True, text=True, errors="replace", **options)


def run(*command, **options):
    """Run a command that must succeed, and return what it prints."""
    done = attempt(*command, **options)
    assert done.returncode == 0, done.stderr + done.stdout
    return done.stdout


def devlibs(*arguments, **options):
    return run(*DEVLIBS, *arguments, **options)


def refusal(*arguments, **options):
    """Run a devlibs command that must end in one clear message, and return that."""
    done = attempt(*DEVLIBS, *arguments, **options)
    assert done.returncode == 1, done.stderr + done.stdout
    assert done.stderr.startswith("devlibs: "), done.stderr
    assert "Traceback" not in done.stderr and "Stack dump" not in done.stderr, done.stderr
    return done.stderr


def ir_of(bitcode):
    data = bitcode.read_bytes() if isinstance(bitcode, Path) else bitcode
    return str(llvm.parse_bitcode(data, llvm.create_context()))


def bitcode_of(ir):
    return llvm.parse_assembly(ir, llvm.create_context()).as_bitcode()


def digests(folder):
    """The digest of every file below a folder, by its relative path."""
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {str(p.relative_to(folder)): hashlib.sha256(p.read_bytes()).hexdigest() for p in files}


def variant_folder(dist, target, wave):
    triple = "nvptx64-nvidia-cuda" if target.startswith("sm_") else "amdgcn-amd-amdhsa"
    return dist / triple / target.replace(":", "-") / f"wave{wave}"


class Project:
    """A project in a temporary folder. Its library is `lib`, made of everything in its src/."""

    def __init__(self, root):
        self.root, self.dist = root, root / "dist"
        self.matrix("gfx90a: [64], gfx1100: [32, 64]")

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def matrix(self, targets, more=""):
        self.write("variants.yaml", f"format: 1\ntargets: {{{targets}}}\n{more}")
        return self

    def library(self, sources, settings="", name="lib"):
        """`sources` maps names in src/ to their content."""
        self.write(f"libs/{name}/library.yaml", f'sources: ["src/**/*"]\n{settings}')
        for source, content in sources.items():
            self.write(f"libs/{name}/src/{source}", content)
        return self

    def build(self, *arguments, **options):
        return devlibs("build", self.root, *arguments, **options)

    def refusal(self, *arguments, **options):
        return refusal("build", self.root, *arguments, **options)

    def folder(self, target="gfx1100", wave=32):
        return variant_folder(self.dist, target, wave)

    def ir(self, target="gfx1100", wave=32, library="lib"):
        return ir_of(self.folder(target, wave) / f"{library}.bc")

    def contents(self, target="gfx1100", wave=32, library="lib"):
        return Manifest.read(self.folder(target, wave)).contents()[library]._asdict()
