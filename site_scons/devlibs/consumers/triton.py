"""The value of Triton's `extern_libs`.

For an AMD processor, Triton links a file when its key is part of the name of a function that the
kernel calls. It overwrites the keys `ocml` and `ockl` with its own files, and links those last.
"""

from collections.abc import Iterator

from devlibs.consumers import copies, layout, retarget
from devlibs.errors import TargetError, about
from devlibs.llvm import workers
from devlibs.llvm.engine import Part
from devlibs.llvm.toolchain import Toolchain
from devlibs.store.catalogue import Selection
from devlibs.targets import AMDGCN

_CODE_OBJECT_VERSION = 5
_MERGED = "libraries.bc"


def extern_libs(chosen: Selection, toolchain: Toolchain | None = None) -> dict[str, str]:
    request, manifest = chosen.request, chosen.manifest
    if request.wave != (wave := request.processor.waves[0]):
        raise TargetError(f"Triton compiles for {request.cpu} in wave{wave} only; ask for that")
    if manifest.variant.pins:
        raise TargetError(
            f"Triton pins no feature, so {manifest.variant} cannot serve it; ask for {request.cpu}"
        )
    if request.triple == AMDGCN:
        with about("Triton"):
            layout.refuse_other_version(manifest, request, _CODE_OBJECT_VERSION)
    if layout.is_only_rocm(manifest):
        folder = retarget.on_disk(chosen).directory
        return {f"__{name}": str(folder / f"{name}.bc") for name in ("ocml", "ockl")}
    # Only the empty key is part of every name, so the libraries have to be one file.
    label = f"triton-{layout.slug(retarget.variant_for(chosen))}"
    folder = copies.kept(manifest, label, lambda: _merged(chosen, toolchain or Toolchain()))
    return {"": str(folder / _MERGED)}


def _merged(chosen: Selection, toolchain: Toolchain) -> Iterator[tuple[str, bytes]]:
    manifest = chosen.manifest
    contents = manifest.contents()
    parts = [
        Part(retarget.read(chosen, library.bitcode), list(contents[library.name].exports))
        for library in layout.outside_opencl(manifest)
    ]
    version = _CODE_OBJECT_VERSION if manifest.variant.triple == AMDGCN else None
    options = [retarget.read(chosen, name) for name in layout.options_files(manifest, version)]
    guard = retarget.read(chosen, layout.GUARD_BITCODE)
    with about(manifest.directory):
        merged = workers.run(_merge, guard, parts, options, toolchain)
    yield _MERGED, merged


def _merge(guard: bytes, parts: list[Part], options: list[bytes], toolchain: Toolchain) -> bytes:
    code = toolchain.load_input(guard)
    code.merge(parts)
    code.link([Part(option, ()) for option in options])
    return code.bitcode()
