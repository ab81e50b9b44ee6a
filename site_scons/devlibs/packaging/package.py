"""Making packages, each with its checksum beside it."""

from collections.abc import Sequence
from pathlib import Path

from devlibs.errors import ConfigError, some
from devlibs.llvm import workers
from devlibs.packaging import FORMATS, deb, places, tarball, wheel
from devlibs.packaging.bundles import Label, bundles
from devlibs.packaging.parts import Tree
from devlibs.store.folders import held
from devlibs.store.ledger import Ledger, Part
from devlibs.store.storage import File

_MAKERS = dict(zip(FORMATS, (tarball.make, deb.make, wheel.make), strict=True))


def package(
    trees: Sequence[Tree], out: Path, label: Label, formats: Sequence[str], split: bool
) -> list[Path]:
    """Return the packages. They are made in memory, so a failure or a kill leaves nothing."""
    for unknown in sorted(set(formats) - _MAKERS.keys()):
        raise ConfigError(f"there is no package format {unknown}; use {', '.join(FORMATS)}")
    places.timestamp()
    wanted = [bundle for tree in trees for bundle in bundles(tree, label, split)]
    jobs = [(_MAKERS[kind], bundle) for kind in dict.fromkeys(formats) for bundle in wanted]
    made = dict(workers.each(lambda job: job[0](job[1]), jobs))
    out.mkdir(parents=True, exist_ok=True)
    with held(out):
        ledger = Ledger(out, ".")  # Each package's list is the checksum beside it.
        parts = [Part(name, {name: File.of(data)}) for name, data in made.items()]
        for part in parts:
            ledger.disown(part.name, {name for name, _ in ledger.listed(part.name)} - {part.name})
            ledger.checked(part)
        for part in parts:
            ledger.put(part)
    return [out / name for name in made]


def unlicensed(trees: Sequence[Tree]) -> str | None:
    """A warning, if some library brings no licence file."""
    lacking = {
        library: None
        for tree in trees
        for library in tree.libraries
        if not any(n.startswith(f"{tree.root}/licenses/{library}/") for n in tree.licenses.files)
    }
    if not lacking:
        return None
    return (
        f"no licence file is packaged for {some(lacking)}; name one under licenses in library.yaml"
    )
