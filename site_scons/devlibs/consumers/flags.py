"""What `select --flags` prints."""

import json
import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from devlibs.consumers import clang, layout
from devlibs.errors import InputError, TargetError
from devlibs.store.catalogue import Selection
from devlibs.store.manifest import ROCM_LIBRARIES, Manifest

if TYPE_CHECKING:
    from devlibs.llvm.toolchain import Toolchain


class FlagOptions(NamedTuple):
    code_object_version: int | None = None
    features: Sequence[str] = ()  # beyond the wave size and the pins
    keep_rocm: bool = False
    toolchain: "Toolchain | None" = None  # for libraries that have to be merged
    clang_major: int | None = None


def text(chosen: Selection, consumer: str, options: FlagOptions) -> str:
    for manifest in (each for each in chosen.manifests if layout.GUARD_BITCODE not in each.files):
        raise InputError(f"{manifest.directory} has no {layout.GUARD_BITCODE}; build it again")
    if options.keep_rocm and (consumer == "lto" or not chosen.request.architecture.uses_rocm):
        raise TargetError(
            f"clang links no ROCm for {consumer} on {chosen.request.cpu}; leave out --keep-rocm"
        )
    _check_digests(chosen, consumer)
    if consumer != "triton":
        return shlex.join(arguments(chosen, consumer, options))
    for choice in ["code object version"] * bool(options.code_object_version) + [*options.features]:
        raise TargetError(f"Triton has no choice of {choice}; leave that out")
    from devlibs.consumers import triton  # It may need LLVM.

    return json.dumps(triton.extern_libs(chosen, options.toolchain, options.keep_rocm))


def arguments(chosen: Selection, consumer: str, options: FlagOptions) -> list[str]:
    """clang's arguments for hip, opencl, openmp or lto."""
    headers = [str(folder) for folder in chosen.include_folders]
    use = clang.SelectionInUse(
        chosen, headers, options.code_object_version, options.features, options.clang_major
    )
    if version := options.code_object_version or use.version:
        layout.refuse_other_version(chosen, version)
    if not options.keep_rocm:
        return use.arguments(consumer, _rocm_folder(chosen))
    if not layout.further(chosen):
        return clang.quietly(use.target(consumer))
    if consumer != "hip":
        return clang.quietly([*use.target(consumer), *use.additions(consumer)])
    # This option takes just one file, but unlike -Wp it survives --save-temps and a comma.
    path, *more = use.bitcode(libraries := use.added(consumer))
    if more:
        from devlibs.consumers import merged
        from devlibs.llvm.toolchain import Toolchain

        path = merged.file(chosen, libraries, use.version, options.toolchain or Toolchain())
    return clang.quietly([*use.target(consumer), f"--gpu-instrument-lib={path}", *use.common()])


def _rocm_folder(chosen: Selection) -> Manifest | None:
    """clang links that folder first, which is wrong if an earlier set replaces its functions."""
    rocm = layout.rocm_folder(chosen)
    others = [each for each in chosen.libraries if each.library.name not in ROCM_LIBRARIES]
    if not rocm or all(each.manifest == rocm for each in others):
        return rocm
    defined: set[str] = set()
    for each in chosen.libraries:
        if each in others:
            defined.update(each.contents().exports)
        elif defined and not defined.isdisjoint(each.contents().exports):
            return None
    return rocm


def _check_digests(chosen: Selection, consumer: str) -> None:
    """Stock tools check nothing, and damage through one variant reaches all that share the file."""
    for each in (
        layout.outside_opencl(chosen)
        if consumer in ("hip", "openmp", "triton")
        else chosen.libraries
    ):
        is_archive = consumer in ("openmp", "lto")
        each.manifest.checked(each.library.archive if is_archive else each.library.bitcode)
