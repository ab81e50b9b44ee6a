"""What `select --flags` prints."""

import json
import shlex

from devlibs.consumers import clang, layout, retarget
from devlibs.errors import InputError, TargetError
from devlibs.llvm.toolchain import Toolchain
from devlibs.store.catalogue import Selection
from devlibs.targets import AMDGCN


def text(chosen: Selection, consumer: str, version: int | None, toolchain: Toolchain) -> str:
    if layout.GUARD_BITCODE not in chosen.manifest.files:
        raise InputError(f"{chosen.directory} has no {layout.GUARD_BITCODE}; build it again")
    if version and (consumer == "triton" or chosen.request.triple != AMDGCN):
        who = "Triton" if consumer == "triton" else chosen.request.cpu
        raise TargetError(f"{who} has no choice of code object version; leave that option out")
    if consumer == "triton":
        from devlibs.consumers import triton  # Only this one may need LLVM.

        return json.dumps(triton.extern_libs(chosen, toolchain))
    return shlex.join(arguments(chosen, consumer, version))


def arguments(chosen: Selection, consumer: str, version: int | None = None) -> list[str]:
    """clang's arguments for hip, opencl, openmp or lto, and for a code object version."""
    if version:
        layout.refuse_other_version(chosen.manifest, chosen.request, version)
    manifest, headers = retarget.on_disk(chosen), chosen.manifest.root / "include"
    found = str(headers) if headers.is_dir() else None
    use = clang.Use(manifest, chosen.request, str(manifest.directory), found, version)
    return use.arguments(consumer)
