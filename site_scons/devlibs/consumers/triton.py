"""The value of Triton's `extern_libs`.

For an AMD processor, Triton links a file when its key is part of the name of a function that the
kernel calls. It overwrites the keys `ocml` and `ockl` with its own files, and links those last.
"""

from devlibs.consumers import layout, merged
from devlibs.errors import TargetError, about
from devlibs.llvm.toolchain import Toolchain
from devlibs.store.catalogue import Selection

_CODE_OBJECT_VERSION = 5


def extern_libs(
    chosen: Selection, toolchain: Toolchain | None = None, keep_rocm: bool = False
) -> dict[str, str]:
    """With `keep_rocm`, kernels get ocml and ockl from Triton."""
    request = chosen.request
    if request.wave != (wave := request.processor.waves[0]):
        raise TargetError(f"Triton compiles for {request.cpu} in wave{wave} only; ask for that")
    for variant in (manifest.variant for manifest in chosen.manifests if manifest.variant.pins):
        raise TargetError(
            f"Triton pins no feature, so {variant} cannot serve it; ask for {request.cpu}"
        )
    version = _CODE_OBJECT_VERSION if request.architecture.code_object_versions else None
    if version:
        with about("Triton"):
            layout.refuse_other_version(chosen, version)
    libraries = layout.further(chosen) if keep_rocm else layout.outside_opencl(chosen)
    if not libraries:
        return {}
    if layout.rocm_folder(chosen) and not (layout.further(chosen) or layout.names_a_family(chosen)):
        named = [each for each in libraries if each.library.name in ("ocml", "ockl")]
        guards = {f"{name}_": str(path) for name, path in layout.target_guards(named).items()}
        return {f"__{each.library.name}": str(each.bitcode) for each in named} | guards
    # Only the empty key is part of every name, so the libraries have to be one file.
    return {"": str(merged.file(chosen, libraries, version, toolchain or Toolchain()))}
