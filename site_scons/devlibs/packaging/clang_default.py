"""One variant's bitcode, for the folder where clang looks when it is told nothing."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from devlibs.consumers import layout
from devlibs.errors import SelectionError, ToolError
from devlibs.llvm import commands
from devlibs.llvm.toolchain import major_of
from devlibs.packaging.parts import File, Part, Tree
from devlibs.packaging.places import Place
from devlibs.store.catalogue import Catalogue


class Wish(NamedTuple):
    mcpu: str
    wave: str | None = None
    clang: str | None = None  # None: the one of the build's LLVM on PATH


def part(wish: Wish, trees: Sequence[Tree], place: Place) -> tuple[Tree, Part]:
    """Return the files, and the tree whose lists record them."""
    clang = _clang(wish.clang, trees[-1].llvm)
    catalogue = Catalogue([trees[0].manifests[0].root])
    request = catalogue.request(wish.mcpu, wish.wave, None)
    manifest = catalogue.select(request, major_of(clang)).manifest
    if not (tree := next((each for each in trees if manifest in each.manifests), None)):
        raise SelectionError(f"{manifest.variant} is not being installed; add it to the targets")
    if not layout.is_rocm_style(manifest):
        raise SelectionError(
            f"clang looks only for ROCm's libraries, and {manifest.variant} has no ocml and ockl; "
            "build with --from-rocm, or pass clang the variant's .cfg file with --config"
        )
    resources = os.fsdecode(commands.output_of([clang, "-print-resource-dir"])).rstrip("\n")
    folder = os.path.relpath(place.staged(Path(resources, "lib/amdgcn/bitcode")), place.folder)
    bitcode = {name: sha for name, sha in manifest.files.items() if name.endswith(".bc")}
    files = {f"{folder}/{n}": File(manifest.directory / n, sha) for n, sha in bitcode.items()}
    return tree, Part(f"clang-{major_of(clang)}-default", files)


def _clang(named: str | None, llvm: int) -> str:
    names = [named] if named else [f"clang-{llvm}", "clang"]
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    raise ToolError(f"found no {' or '.join(names)}; name the compiler with --clang")
