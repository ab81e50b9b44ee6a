"""Making packages, each with its checksum beside it."""

from collections.abc import Sequence
from pathlib import Path

from devlibs.errors import ConfigError, some
from devlibs.llvm import workers
from devlibs.packaging import FORMATS, deb, places, tarball, wheel
from devlibs.packaging.contents import PackageMetadata, contents_of
from devlibs.packaging.parts import InstallTree
from devlibs.store import checksummed

_MAKERS = dict(zip(FORMATS, (tarball.make, deb.make, wheel.make), strict=True))


def package(
    trees: Sequence[InstallTree],
    out: Path,
    metadata: PackageMetadata,
    formats: Sequence[str],
    split: bool,
) -> list[Path]:
    """Return the packages. They are made in memory, so a failure or a kill leaves nothing."""
    for unknown in sorted(set(formats) - _MAKERS.keys()):
        raise ConfigError(f"there is no package format {unknown}; use {', '.join(FORMATS)}")
    places.timestamp()
    wanted = [contents for tree in trees for contents in contents_of(tree, metadata, split)]
    jobs = [(_MAKERS[kind], contents) for kind in dict.fromkeys(formats) for contents in wanted]
    made = dict(workers.each(lambda job: job[0](job[1]), jobs))
    checksummed.write(made, out)
    return [out / name for name in made]


def unlicensed(trees: Sequence[InstallTree]) -> str | None:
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
