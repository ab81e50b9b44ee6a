"""clang's own files: configuration files for --config, and multilib.yaml."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from devlibs.consumers import answers, clang, layout
from devlibs.store.catalogue import Selection
from devlibs.store.manifest import Manifest, slug
from devlibs.targets import Variant

_HERE = "<CFGDIR>"  # clang fills it in after splitting, so it may hold any character.
_FOLDER = "<variant>"


def for_variant(manifest: Manifest) -> dict[str, bytes]:
    chosen = Selection(manifest._replace(directory=Path(_HERE)), manifest.variant)
    use = clang.SelectionInUse(chosen, [f"{_HERE}/{layout.headers_from_variant(manifest)}"])
    files = {}
    for consumer in manifest.variant.architecture.consumers:
        arguments = use.arguments(consumer, layout.rocm_folder(chosen))
        files[f"{consumer}.cfg"] = _lines([f"# {consumer} for {manifest.variant}", *arguments])
        if consumer != "lto" and manifest.variant.architecture.uses_rocm:
            arguments = clang.quietly(use.additions(consumer))
            files[f"{consumer}-add.cfg"] = _lines([f"# Adds to {consumer}'s libraries", *arguments])
    return files


def for_root(manifests: Sequence[Manifest]) -> dict[str, bytes]:
    if not (amd := {m.variant: m for m in manifests if m.variant.architecture.uses_rocm}):
        return {}
    table = answers.for_every_amd_request(manifests)
    default = {asked: v for asked, v in table.items() if asked.wave == asked.processor.waves[0]}
    wave64 = {asked: v for asked, v in table.items() if asked.wave == 64}
    files = {"multilib.yaml": _lines(_multilib(table))}
    for stem, sizes, flags, answered in (
        ("hip", "their default wave sizes", [], default),
        ("hip-wave64", "wave64", ["-mwavefrontsize64"], wave64),
    ):
        for suffix in ("", "-add"):
            words = clang.quietly([*flags, *_hip(answered, amd, is_added=bool(suffix))])
            files[f"{stem}{suffix}.cfg"] = _lines([f"# HIP for any processors, in {sizes}", *words])
    return files


def _lines(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def _hip(
    table: Mapping[Variant, Variant], built: Mapping[Variant, Manifest], is_added: bool
) -> Iterator[str]:
    typical = next(iter(built.values()))
    version = layout.built_in_version(typical)
    yield f"-isystem {_HERE}/include"
    yield f"-idirafter {_HERE}"
    yield from [] if is_added else [clang.FROM_THE_TOP]
    yield from clang.SelectionInUse(
        Selection(typical, typical.variant), (), version
    ).version_arguments()
    # Variants differ in little but their folder, so the words are worked out once for each kind.
    by_kind: dict[object, tuple[list[str], bool]] = {}
    for request, variant in table.items():
        manifest = built.get(variant, typical)
        needs = [(library.name, *library.needs) for library in manifest.libraries]
        kind = (
            manifest.llvm,
            *needs,
            *(name for name in manifest.files if name.startswith(("devlibs_", "include/"))),
        )
        if kind not in by_kind:
            by_kind[kind] = _hip_words(manifest, version, is_added), layout.is_rocm_style(manifest)
        words, is_rocm = by_kind[kind]
        if is_rocm and not is_added:
            named = (
                f"--hip-device-lib={_HERE}/{_FOLDER}/{n}" for n in layout.target_files(request)
            )
            words = [*words, *named]
        only = f"-Xarch_{request.target_id}"
        yield from (f"{only} {word.replace(_FOLDER, variant.folder)}" for word in words)


def _hip_words(manifest: Manifest, version: int, is_added: bool) -> list[str]:
    manifest = manifest._replace(directory=Path(_HERE, _FOLDER))
    use = clang.SelectionInUse(Selection(manifest, manifest.variant), (), version)
    bitcode, headers = ([], []) if is_added else use.hip_files()
    names = [layout.GUARD_HEADER, *(header.name for header in headers)]
    words = [f"-include{_FOLDER}/{name}" for name in names]
    words += [f"-I{manifest.directory}/include"] * manifest.has_own_headers
    return words + (use.added_to_hip() if is_added else [f"--hip-device-lib={p}" for p in bitcode])


def _multilib(table: Mapping[Variant, Variant]) -> Iterator[str]:
    """clang passes neither -mcpu nor the wave size to its matcher, so one flag names both."""
    yield "MultilibVersion: 1.0"
    yield "Variants:"
    for request, variant in table.items():
        flags = [f"--target={request.triple}", f"-fmultilib-flag={slug(request)}"]
        yield f"- {json.dumps({'Dir': variant.folder, 'Flags': flags})}"
    yield "Mappings:"
    for architecture in dict.fromkeys(request.architecture for request in table):
        if spelling := architecture.versioned_triple:
            pattern, plain = f"--target={spelling.format('.*')}", f"--target={architecture.triple}"
            yield f"- {json.dumps({'Match': pattern, 'Flags': [plain]})}"
    # Without the declaration clang would pass over a misspelt name in silence.
    yield "Flags:\n- Name: devlibs\n  Default: no-devlibs\n  Values:\n  - Name: no-devlibs"
    yield from (f"  - Name: {slug(request)}" for request in table)
