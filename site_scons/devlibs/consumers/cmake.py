"""The CMake package. Its root files never change; each variant brings its own answers."""

from collections.abc import Iterator
from functools import cache
from importlib import resources
from pathlib import Path

from devlibs import selection
from devlibs.consumers import answers, clang, layout
from devlibs.store.catalogue import Selection
from devlibs.store.manifest import Manifest
from devlibs.targets import ARCHITECTURES
from devlibs.version import __version__

ROCM_CONFIG = "AMDDeviceLibsConfig.cmake"
_HERE = "${CMAKE_CURRENT_LIST_DIR}"
_CONFIG, _VERSION = "devlibsConfig.cmake", "devlibsConfigVersion.cmake"


@cache
def _shipped(name: str) -> bytes:
    return (resources.files(__package__) / name).read_bytes()


def for_root() -> dict[str, bytes]:
    version = _shipped(_VERSION).replace(b"@VERSION@", __version__.encode())
    prefixes = "|".join(each.processor_prefix for each in ARCHITECTURES.values())
    config = _shipped(_CONFIG).replace(b"@PROCESSOR_PREFIXES@", prefixes.encode())
    return {f"cmake/{_CONFIG}": config, f"cmake/{_VERSION}": version}


def for_libdir(root: str) -> dict[str, bytes]:
    """Files where find_package looks, which lead to those of a root inside the libdir."""
    return {
        f"cmake/{root.replace('/', '-')}/{name}": (
            f'include("{_HERE}/../../{root}/cmake/{name}")\n'.encode()
        )
        for name in (_CONFIG, _VERSION)
    }


def for_variant(manifest: Manifest) -> dict[str, bytes]:
    files = {"variant.cmake": "".join(_fragment(manifest)).encode()}
    if layout.is_rocm_style(manifest):
        stems = sorted(name.removesuffix(".bc") for name in manifest.files if name.endswith(".bc"))
        targets = " ".join(stem for stem in stems if not stem.startswith("devlibs_"))
        files[ROCM_CONFIG] = _shipped(ROCM_CONFIG).replace(b"@TARGETS@", targets.encode())
    return files


def _fragment(manifest: Manifest) -> Iterator[str]:
    variant = manifest.variant
    served = answers.requests_served(variant)
    use = clang.SelectionInUse(Selection(manifest._replace(directory=Path(_HERE)), variant))
    values = {
        "set": [manifest.set],
        "version": [manifest.version or ""],
        "include": [layout.headers_from_variant(manifest)],
        "hip_options": use.version_arguments(),
        "name": [str(variant)],
        "llvm": [str(manifest.llvm)],
        "rank": [".".join(str(int(part)) for part in selection.rank(variant))],
        # A request with no wave size ends at its slash.
        "serves": [f"{request.target_id}/{request.wave}" for request in served]
        + [f"{each.target_id}/" for each in served if each.wave == each.processor.waves[0]],
        "cpu_option": [variant.architecture.cpu_option],
        "link_options": [*use.target("lto"), *use.link_options()],
        "libraries": [library.name for library in manifest.libraries],
        "bitcode": [path.name for path in manifest.bitcode],
    }
    values |= {f"needs_{library.name}": library.needs for library in manifest.libraries}
    yield "# Read by devlibs_select.\n"
    for key, words in values.items():
        joined = ";".join(words)
        yield f'set(variant_{key} "{joined}")\n'
