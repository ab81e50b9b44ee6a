"""An installed ROCm's generic bitcode, read as a project's libraries."""

import os
from pathlib import Path

from devlibs.config.library import Library, licenses_near
from devlibs.errors import ConfigError

NAME = "rocm"  # of the set
# Where the bitcode sits under a ROCm prefix, in releases old and new.
_PLACES = (
    ".",
    "amdgcn/bitcode",
    "lib/amdgcn/bitcode",
    "lib",
    "lib/llvm/lib/clang/*/lib/amdgcn/bitcode",
)
_LICENSE_PLACES = tuple(
    f"{up}/share/doc/{name}"
    for up in ("../..", "../../..")
    for name in ("rocm-device-libs*", "ROCm-Device-Libs", "ROCm-Device-Libs/*")
)
_CALLED_BY_THE_REST = ("ocml", "ockl")


def libraries(place: Path) -> list[Library]:
    found = (
        bc for inner in _PLACES for bc in sorted(place.glob(f"{inner}/ocml*.bc".removeprefix("./")))
    )
    if not (ocml := next(found, None)):
        raise ConfigError(
            f"found no ocml.bc in {place}; "
            "--from-rocm takes ROCm's amdgcn/bitcode folder or its prefix"
        )
    folder = Path(os.path.realpath(ocml.parent))
    # Releases before 3.9 named their files ocml.amdgcn.bc.
    files = {path.name.partition(".")[0]: path.name for path in sorted(folder.glob("[!.]*.bc"))}
    names = [name for name in files if not name.startswith(("oclc_", "devlibs_"))]
    licenses = licenses_near(folder, ".", *_LICENSE_PLACES)

    def needs(name: str) -> dict[str, str]:
        called = _CALLED_BY_THE_REST[1:] if name == "ocml" else _CALLED_BY_THE_REST
        return {other: str(folder) for other in called if other in names and name != "ockl"}

    # Whatever else AMD leaves undefined comes from the runtime or the kernel.
    return [
        Library(name, folder, [files[name]], needs=needs(name), externals=["*"], licenses=licenses)
        for name in names
    ]
