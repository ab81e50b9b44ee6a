"""One variant's bitcode, for the folder where clang looks when it is told nothing."""

import os
import posixpath
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from devlibs import selection
from devlibs.consumers import layout
from devlibs.errors import SelectionError, ToolError
from devlibs.llvm import commands
from devlibs.llvm.toolchain import major_of
from devlibs.packaging.parts import InstallTree
from devlibs.packaging.places import InstallLocation
from devlibs.store.catalogue import Catalogue
from devlibs.store.ledger import Ledger, Part
from devlibs.store.manifest import Manifest


class ClangDefault(NamedTuple):
    mcpu: str
    wave: str | None = None
    clang: str | None = None  # None: the one of the build's LLVM on PATH


def part(
    default: ClangDefault, trees: Sequence[InstallTree], place: InstallLocation
) -> tuple[InstallTree, Part]:
    """Return the files, and the tree whose lists record them."""
    clang = _clang(default.clang, trees[-1].typical.llvm)
    catalogue = Catalogue([trees[0].typical.root])
    served = catalogue.select(catalogue.request(default.mcpu, default.wave, None), major_of(clang))
    variant = served.manifest.variant
    having = ((t, m, p) for t in trees for m, p in t.variants if m.directory == served.directory)
    if not (found := next(having, None)):
        raise SelectionError(f"{variant} is not being installed; add it to the targets")
    tree, manifest, own = found
    if not layout.is_rocm_style(manifest):
        raise SelectionError(
            f"clang looks only for ROCm's libraries, and {variant} has no ocml and ockl that stand "
            "alone; build with --from-rocm, or pass clang the variant's .cfg file with --config"
        )
    resources = os.fsdecode(commands.output_of([clang, "-print-resource-dir"])).rstrip("\n")
    folder = os.path.relpath(place.staged(Path(resources, "lib/amdgcn/bitcode")), place.folder)
    return tree, _copied(f"clang-{major_of(clang)}-default", own, folder)


def renewed(ledger: Ledger, installed: Sequence[Manifest], tree: InstallTree) -> Iterator[Part]:
    """A default that an earlier install made follows its variant, or it would go stale."""
    parts = {manifest.variant: own for manifest, own in tree.variants}
    for name in (name for name in ledger.parts() if name.startswith("clang-")):
        copies = {(posixpath.basename(path), sha) for path, sha in ledger.listed(name)}
        old = next((m for m in installed if copies <= m.files.items()), None)
        if copies and old and (new := selection.best(parts, old.variant)):
            yield _copied(name, parts[new], posixpath.dirname(min(ledger.listed(name))[0]))


def _copied(name: str, variant: Part, folder: str) -> Part:
    bitcode = ((path, file) for path, file in variant.files.items() if path.endswith(".bc"))
    return Part(name, {f"{folder}/{posixpath.basename(path)}": file for path, file in bitcode})


def _clang(named: str | None, llvm: int) -> str:
    names = [named] if named else [f"clang-{llvm}", "clang"]
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    raise ToolError(f"found no {' or '.join(names)}; name the compiler with --clang")
