"""What goes into each package, in any format."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from devlibs.errors import ConfigError, some
from devlibs.packaging import parts
from devlibs.packaging.parts import InstallTree
from devlibs.store.ledger import Part
from devlibs.store.manifest import BUNDLED_SET, Manifest
from devlibs.store.storage import File
from devlibs.version import __version__


class PackageMetadata(NamedTuple):
    """What the user says about the packages."""

    name: str
    version: str
    maintainer: str
    prefix: str
    libdir: str

    def completed(self, manifest: Manifest) -> "PackageMetadata":
        name = "devlibs-data" if manifest.set == BUNDLED_SET else manifest.set.replace("_", "-")
        person = os.environ.get("DEBFULLNAME") or "Unspecified"
        address = os.environ.get("DEBEMAIL") or "unspecified@devlibs.invalid"
        return self._replace(
            name=self.name or name,
            version=self.version or manifest.version or __version__,
            maintainer=self.maintainer or (address if "<" in address else f"{person} <{address}>"),
        )._checked()

    def _checked(self) -> "PackageMetadata":
        """These end up in file names and control files, so each has a narrow form."""
        step = r"(?!\.\.?(/|$))[\w.+-]+"
        forms = {
            "name": (r"[a-z0-9]+(-[a-z0-9]+)*", "lower-case letters and digits, joined by -"),
            "version": (r"[0-9][A-Za-z0-9.+~-]*(?<!-)", "a digit, then letters, digits and .+~-"),
            "maintainer": (r"\S.*", "one line, as Name <address>"),
            "prefix": (rf"(/{step})*/?", "an absolute path, as /usr"),
            "libdir": (rf"{step}(/{step})*/?", "a path inside the prefix, as lib64"),
        }
        for key, value in self._asdict().items():
            pattern, wording = forms[key]
            if not (value and value.isprintable() and re.fullmatch(pattern, value)):
                raise ConfigError(f"{value!r} cannot be a package's {key}; use {wording}")
        return self


class PackageContents(NamedTuple):
    metadata: PackageMetadata
    tree: InstallTree
    share: str | None  # "common", a family, or None for the whole
    parts: list[Part]
    manifests: list[Manifest]

    @property
    def whole_name(self) -> str:
        return f"{self.metadata.name}-llvm{self.tree.typical.llvm}"

    @property
    def common_name(self) -> str:
        return f"{self.whole_name}-common"

    @property
    def name(self) -> str:
        return f"{self.whole_name}-{self.share}" if self.share else self.whole_name

    @property
    def is_family(self) -> bool:
        return self.share not in (None, "common")

    @property
    def summary(self) -> str:
        what = f"for {self.share}" if self.is_family else "(common files)" if self.share else ""
        return f"GPU device libraries in LLVM {self.tree.typical.llvm} bitcode {what}".strip()

    @property
    def description(self) -> list[str]:
        """Sentences."""
        targets = {manifest.variant.target_id: None for manifest in self.manifests}
        return [
            f"The libraries {some(self.tree.libraries, 100)}, built by devlibs for each processor "
            "and wave size.",
            f"This package has {some(targets, 1000) or 'the files that all GPU families share'}.",
        ]

    @property
    def licenses(self) -> dict[str, File]:
        """By library and file name, as ocml/LICENSE.TXT."""
        start = f"{self.tree.root}/licenses/"
        return {n.removeprefix(start): file for n, file in sorted(self.tree.licenses.files.items())}

    def files_under(self, libdir: str) -> dict[str, File]:
        return {f"{libdir}/{n}": file for part in self.parts for n, file in part.files.items()}


def contents_of(
    tree: InstallTree, metadata: PackageMetadata, split: bool
) -> Iterator[PackageContents]:
    metadata = metadata.completed(tree.typical)
    common = [tree.headers, tree.licenses, parts.settings(tree.manifests, tree.root)]
    shares: dict[str | None, PackageContents] = {}
    for manifest, part in [*((None, part) for part in common), *tree.variants]:
        share = (parts.family_of(manifest.variant) if manifest else "common") if split else None
        contents = shares.setdefault(share, PackageContents(metadata, tree, share, [], []))
        contents.parts.append(part)
        contents.manifests.extend([manifest] if manifest else [])
    return iter(shares.values())
