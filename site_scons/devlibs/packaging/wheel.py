"""Data wheels, packed by `wheel pack`. devlibs finds them on Python's search path."""

import sys
from pathlib import Path

from packaging.version import InvalidVersion, Version

from devlibs.errors import ConfigError
from devlibs.packaging import staging
from devlibs.packaging.bundles import Bundle
from devlibs.packaging.parts import File
from devlibs.store.search import DATA_PACKAGE

_WHEEL = b"Wheel-Version: 1.0\nGenerator: devlibs\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def make(bundle: Bundle, scratch: Path) -> Path:
    try:
        version = Version(bundle.label.version)
    except InvalidVersion:
        raise ConfigError(
            f"{bundle.label.version} cannot be a wheel's version; use one like 6.4.3.post1"
        ) from None
    # A prefix for each name, since pip lets one wheel overwrite another's files.
    files = bundle.files_under(f"{DATA_PACKAGE}/{bundle.label.name}/lib")
    stem = f"{bundle.name.replace('-', '_')}-{version}"
    described = {f"licenses/{name}": file for name, file in bundle.licenses.items()}
    described |= {"METADATA": File.of(_metadata(bundle, version)), "WHEEL": File.of(_WHEEL)}
    files |= {f"{stem}.dist-info/{name}": file for name, file in described.items()}
    staging.packed(files, scratch, [sys.executable, "-m", "wheel", "pack", staging.STAGE], "wheel")
    return scratch / f"{stem}-py3-none-any.whl"


def _metadata(bundle: Bundle, version: Version) -> bytes:
    lines = [
        "Metadata-Version: 2.4",
        f"Name: {bundle.name}",
        f"Version: {version}",
        f"Summary: {bundle.summary}",
        f"Maintainer: {bundle.label.maintainer}",
        *(f"License-File: {name}" for name in bundle.licenses),
        *([f"Requires-Dist: {bundle.common_name}=={version}"] if bundle.is_family else []),
        "",
        *bundle.description,
    ]
    return "".join(f"{line}\n" for line in lines).encode()
