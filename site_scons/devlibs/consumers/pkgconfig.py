"""pkg-config files, for compiling and linking a kernel under LTO."""

from devlibs.consumers import layout
from devlibs.store.manifest import Manifest
from devlibs.version import __version__


def text(manifest: Manifest, directory: str) -> bytes:
    """`directory` is the variant's folder, in pkg-config's spelling."""
    variant = manifest.variant
    names = [library.name for library in manifest.libraries]
    config = "--config=${libdir}/lto.cfg"
    lines = [
        f"libdir={directory}",
        f"includedir=${{libdir}}/{layout.HEADERS_FROM_VARIANT}",
        f"mcpu={variant.target_id}",
        f"wave={variant.wave}",
        f"llvm={manifest.llvm}",
        "",
        f"Name: devlibs {variant}",
        f"Description: GPU device libraries: {', '.join(names)}",
        f"Version: {__version__}",
        f"Cflags: {config} -I${{includedir}}",
        f"Libs: {config} -L${{libdir}} {' '.join(f'-l{name}' for name in names)}",
    ]
    return "".join(f"{line}\n" for line in lines).encode()
