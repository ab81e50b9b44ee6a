"""The CMake package. Its root files never change; each variant brings its own answers."""

from collections.abc import Iterable, Iterator
from importlib import resources

from devlibs import selection
from devlibs.consumers import answers, clang, layout
from devlibs.store.manifest import Manifest
from devlibs.version import __version__

_HERE = "${CMAKE_CURRENT_LIST_DIR}"
_CONFIG, _VERSION = "devlibsConfig.cmake", "devlibsConfigVersion.cmake"


def _shipped(name: str) -> bytes:
    return (resources.files(__package__) / name).read_bytes()


def for_root() -> dict[str, bytes]:
    version = _shipped(_VERSION).replace(b"@VERSION@", __version__.encode())
    return {f"cmake/{_CONFIG}": _shipped(_CONFIG), f"cmake/{_VERSION}": version}


def for_libdir(root: str) -> dict[str, bytes]:
    """Files where find_package looks, which lead to those of a root inside the libdir."""
    return {
        f"cmake/{root.replace('/', '-')}/{name}": (
            f'include("{_HERE}/../../{root}/cmake/{name}")\n'.encode()
        )
        for name in (_CONFIG, _VERSION)
    }


def for_variant(manifest: Manifest, bitcode: Iterable[str]) -> dict[str, bytes]:
    """`bitcode` names every bitcode file in the folder."""
    files = {"variant.cmake": "".join(_fragment(manifest)).encode()}
    if layout.is_rocm_style(manifest):
        stems = sorted(name.removesuffix(".bc") for name in bitcode)
        targets = " ".join(stem for stem in stems if not stem.startswith("devlibs_"))
        name = "AMDDeviceLibsConfig.cmake"
        files[name] = _shipped(name).replace(b"@TARGETS@", targets.encode())
    return files


def _fragment(manifest: Manifest) -> Iterator[str]:
    variant = manifest.variant
    served = answers.requests_served(variant)
    values = {
        "name": [str(variant)],
        "llvm": [str(manifest.llvm)],
        "rank": [".".join(str(int(part)) for part in selection.rank(variant))],
        # A request with no wave size ends at its slash.
        "serves": [f"{request.target_id}/{request.wave}" for request in served]
        + [f"{each.target_id}/" for each in served if each.wave == each.processor.waves[0]],
        "cpu_option": [clang.cpu_option(variant)],
        "link_options": clang.Use(manifest, variant, _HERE, None).link_options(),
        "libraries": [library.name for library in manifest.libraries],
        "bitcode": [path.name for path in manifest.bitcode],
    }
    values |= {f"needs_{library.name}": library.needs for library in manifest.libraries}
    yield "# Read by devlibs_select.\n"
    for key, words in values.items():
        joined = ";".join(words)
        yield f'set(variant_{key} "{joined}")\n'
