"""clang's own files: configuration files for --config, and multilib.yaml."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence

from devlibs.consumers import answers, clang, layout
from devlibs.store.manifest import Manifest
from devlibs.targets import AMDGCN, Variant

_HERE = "<CFGDIR>"  # clang fills it in after splitting, so it may hold any character.


def for_variant(manifest: Manifest) -> dict[str, bytes]:
    use = clang.Use(manifest, manifest.variant, _HERE, f"{_HERE}/{layout.HEADERS_FROM_VARIANT}")
    return {
        f"{consumer}.cfg": _lines(
            [f"# {consumer} for {manifest.variant}", *use.arguments(consumer)]
        )
        for consumer in clang.consumers_of(manifest.variant)
    }


def for_root(manifests: Sequence[Manifest]) -> dict[str, bytes]:
    amd = {found.variant: found for found in manifests if found.variant.triple == AMDGCN}
    if not amd:
        return {}
    table = answers.for_every_amd_request(manifests)
    default = {asked: v for asked, v in table.items() if asked.wave == asked.processor.waves[0]}
    wave64 = {asked: v for asked, v in table.items() if asked.wave == 64}
    return {
        "hip.cfg": _lines(
            ["# HIP for any processors, in their default wave sizes", *_hip(default, amd)]
        ),
        "hip-wave64.cfg": _lines(
            ["# HIP for any processors, in wave64", "-mwavefrontsize64", *_hip(wave64, amd)]
        ),
        "multilib.yaml": _lines(_multilib(table)),
    }


def _lines(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def _hip(table: Mapping[Variant, Variant], built: Mapping[Variant, Manifest]) -> Iterator[str]:
    typical = next(iter(built.values()))
    yield f"-isystem {_HERE}/include"
    yield f"-idirafter {_HERE}/{AMDGCN}"
    yield f"--hip-device-lib-path={_HERE}/{AMDGCN}"
    yield from clang.version_arguments(typical, layout.built_in_version(typical))
    for request, variant in table.items():
        folder = variant.folder.removeprefix(f"{AMDGCN}/")
        only = f"-Xarch_{request.target_id}"
        yield f"{only} -include{folder}/{layout.GUARD_HEADER}"
        for name in clang.hip_bitcode(built.get(variant, typical), request):
            yield f"{only} --hip-device-lib={folder}/{name}"


def _multilib(table: Mapping[Variant, Variant]) -> Iterator[str]:
    """clang passes neither -mcpu nor the wave size to its matcher, so one flag names both."""
    yield "MultilibVersion: 1.0"
    yield "Variants:"
    for request, variant in table.items():
        flags = [f"--target={AMDGCN}", f"-fmultilib-flag={layout.slug(request)}"]
        yield f"- {json.dumps({'Dir': variant.folder, 'Flags': flags})}"
    # Without the declaration clang would pass over a misspelt name in silence.
    yield "Flags:\n- Name: devlibs\n  Default: no-devlibs\n  Values:\n  - Name: no-devlibs"
    yield from (f"  - Name: {layout.slug(request)}" for request in table)
