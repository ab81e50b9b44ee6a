"""pkg-config files, for compiling and linking a kernel under LTO."""

from collections.abc import Callable

from devlibs.consumers import answers, layout
from devlibs.store.manifest import Manifest, slug
from devlibs.version import __version__


def text(manifest: Manifest, directory: str, stem_of: Callable[[str], str]) -> bytes:
    """`directory` is the variant's folder. `stem_of` gives the start of a set's package names."""
    variant = manifest.variant
    names = [library.name for library in manifest.libraries]
    needs = {
        need.split("/")[0] for each in manifest.libraries for need in each.needs if "/" in need
    }
    # Another set's family may serve this processor, and must not have the last word.
    processor = f" {variant.architecture.cpu_option}=${{mcpu}}" * (not variant.processor.is_family)
    version = manifest.version or __version__
    served = (slug(each) for each in answers.requests_served(variant) if each != variant)
    options = f"--config=${{libdir}}/lto.cfg{processor}"
    lines = [
        f"libdir={directory}",
        f"includedir=${{libdir}}/{layout.headers_from_variant(manifest)}",
        f"mcpu={variant.target_id}",
        f"wave={variant.wave}",
        f"llvm={manifest.llvm}",
        "",
        f"Name: {manifest.set} {variant}",
        f"Description: GPU device libraries: {', '.join(names)}",
        f"Version: {version}",
        f"Provides: {', '.join(f'{stem_of(manifest.set)}-{each} = {version}' for each in served)}",
        f"Requires: {', '.join(f'{stem_of(name)}-{slug(variant)}' for name in sorted(needs))}",
        f"Cflags: {options} -I${{includedir}}",
        f"Libs: {options} -L${{libdir}} {' '.join(f'-l{name}' for name in names)}",
    ]
    return "".join(f"{line.rstrip()}\n" for line in lines).encode()
