"""variants.yaml, and the libraries beside it."""

import glob
import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from devlibs import selection
from devlibs.config import document, fields, library
from devlibs.config.document import YamlValue
from devlibs.config.fields import BOOLEAN, TEXT, Field, integer, list_of, located, mapping, record
from devlibs.config.library import Declaration, Library
from devlibs.config.overlay import Overlay
from devlibs.config.selectors import Control, controls_field
from devlibs.errors import ConfigError, suggestion
from devlibs.llvm.engine import Tuning
from devlibs.llvm.pipeline import POINTS, FileFunction, Pipeline, parse_extension
from devlibs.store.manifest import MAX_SET_NAME_LENGTH, default_set_name
from devlibs.targets import (
    PROCESSORS,
    Processor,
    Variant,
    architecture_of_processor,
    parse_target_id,
    parse_wave,
)
from devlibs.targets.controls import Options
from devlibs.targets.features import PINS
from devlibs.targets.processors import isa_version_of

NAME = "variants.yaml"
MAX_VARIANTS = 1024
_MAX_CPU_LENGTH = 24


@dataclass(frozen=True)
class Project:
    name: str  # of the set
    version: str | None
    folder: Path
    variants: list[Variant]
    libraries: list[Library]  # in link order: each before those that it needs
    processors: Mapping[str, Processor]
    controls: dict[str, Control] = field(default_factory=dict)
    options: Options = Options()  # noqa: RUF009
    pipeline: Pipeline = field(default_factory=Pipeline)
    overlay: Overlay = field(default_factory=Overlay)  # through which every source is read


def bundled_config() -> Path:
    """The variants.yaml that came with devlibs: in the wheel, or at the top of a checkout."""
    package = Path(__file__).resolve().parents[1]
    return next(p for p in (package / "bundled" / NAME, package.parents[1] / NAME) if p.exists())


def _waves(value: YamlValue) -> list[int] | None:
    """None stands for every size that the processor has."""
    words = [
        w for item in value.items() for w in re.findall(r"(?i)(?:wave\s*)?[^\s,]+", item.text())
    ]
    if not words:
        raise value.error("give the wave sizes to build: [32], [64], [32, 64] or all")
    with value.blamed():
        return (
            None
            if [w.lower() for w in words] == ["all"]
            else [*dict.fromkeys(map(parse_wave, words))]
        )


def _matching(pattern: str, wording: str, **schema: Any) -> Field[str]:
    def read(value: YamlValue) -> str:
        if not re.fullmatch(pattern, value.text()):
            raise value.error(f"expected {wording}, found {value.text()!r}")
        return value.text()

    return Field(read, {"type": "string", "pattern": f"^{pattern}$"} | schema)


# Both go into the names of folders and packages.
_SET_NAME = _matching(
    rf"(?=.{{1,{MAX_SET_NAME_LENGTH}}}$)(?!llvm-\d+$)[a-z0-9]+([-_][a-z0-9]+)*",
    f"up to {MAX_SET_NAME_LENGTH} lower-case letters and digits, joined by - or _, but not llvm-N",
)
_VERSION = _matching(
    r"[0-9]([A-Za-z0-9.+~-]{0,62}[A-Za-z0-9])?",
    "a version such as 1.2.0",
    type=["string", "number"],
)
_WAVE = {"enum": [32, 64, "32", "64", "wave32", "wave64", "all"]}
_WAVES = Field(_waves, list_of(Field(_waves, _WAVE)).schema)
_PROCESSOR_NAME = fields.scalar(lambda text: parse_target_id(text)[0])
_DESCRIPTIONS = mapping(
    located(TEXT),
    record(
        {
            "like": _PROCESSOR_NAME.described("A known processor whose instructions it has."),
            "isa_version": integer(1, 2**31 - 1).described("Default: read from its name."),
            "waves": _WAVES.described("Its wave sizes, the default first. Default: as `like`."),
            "features": list_of(located(TEXT)).described("Of sramecc, xnack. Default: as `like`."),
            "family": TEXT.described("The generic family whose code it runs. Default: none."),
        },
        required=("like",),
    ),
).described("Processors that the LLVM in use knows and devlibs does not.")
_OPTIONS = record(
    {name: integer(4, 6) if name == "code_object_version" else BOOLEAN for name in Options._fields}
).described("Link-time options to pin into every variant.")
_SWITCHES = {"opt": integer(0, 3), "inline_threshold": integer(0, 2**31 - 1)}
_PIPELINE = record(
    {name: _SWITCHES.get(name, BOOLEAN) for name in Tuning._fields}
    | {point: list_of(located(fields.scalar(parse_extension))) for point in POINTS}
).described("How the libraries are optimised, and passes to add at the extension points.")


def definition(processors: Mapping[str, Processor]) -> Field[dict[str, Any]]:
    target = fields.scalar(lambda text: parse_target_id(text, processors))
    return record(
        {
            "format": fields.FORMAT_NUMBER,
            "name": _SET_NAME.described("The set's name. Default: from its libraries' names."),
            "version": _VERSION.described("The set's version, which packages take."),
            "targets": located(mapping(target, located(_WAVES))).described(
                "Each target ID, and the wave sizes to build it in."
            ),
            "processors": _DESCRIPTIONS,
            "controls": controls_field(processors.values()),
            "options": located(_OPTIONS),
            "pipeline": _PIPELINE,
        },
        required=("targets",),
    )


def load(path: Path, overlay: Overlay = Overlay()) -> Project:  # noqa: B008
    """Read a project, with the libraries in libs/ beside the file."""
    return of(read(path, overlay), path.parent, declared_in(path.parent, overlay), overlay)


def read(path: Path, overlay: Overlay) -> YamlValue:
    return document.load(Path(overlay.locate(str(path))))


def declared_in(folder: Path, overlay: Overlay) -> list[Declaration]:
    """The libraries in a project's libs/."""
    paths = [folder / name for name in overlay.matches(folder, f"libs/*/{library.NAME}")]
    for misnamed in (folder / name for name in overlay.matches(folder, "libs/*/library.yml")):
        if misnamed.with_name(library.NAME) not in paths:
            raise ConfigError(f"{misnamed} would be ignored; name it {library.NAME}")
    return [Declaration(path.parent.name, path.parent, read(path, overlay)) for path in paths]


def of(
    root: YamlValue,
    folder: Path,
    declared: Collection[Declaration | Library],
    overlay: Overlay,
    default_name: str | None = None,
) -> Project:
    """`root` holds the keys of variants.yaml, whose paths are relative to the folder."""
    processors = dict(PROCESSORS)
    for key, value in root.entries():
        if key.text() == "processors":
            described = (
                _described(*name, **given) for name, given in _DESCRIPTIONS.read(value).items()
            )
            processors |= {processor.name: processor for processor in described}
    given = definition(processors).read(root)
    if not declared:
        raise ConfigError(f"found no library: nothing matches {folder}/libs/*/{library.NAME}")
    libraries = [
        _licensed(library.load(each, processors.values(), overlay), folder, overlay)
        if isinstance(each, Declaration)
        else each
        for each in declared
    ]
    name = given.get("name") or default_name or default_set_name(each.name for each in libraries)
    return Project(
        name,
        given.get("version"),
        Path(os.path.realpath(folder)),
        _matrix(*given["targets"]),
        _link_order([_within_set(each, name) for each in libraries]),
        processors,
        given.get("controls", {}),
        Options(**given["options"][0]) if "options" in given else Options(),
        _pipeline(given.get("pipeline", {}), folder, overlay),
        overlay,
    )


def _licensed(own: Library, project: Path, overlay: Overlay) -> Library:
    """A library that names no licence has the one in its folder, or else the project's."""
    above = glob.escape(os.path.relpath(os.path.realpath(project), own.folder))
    near = own.licenses or library.licenses_near(own.folder, ".", above, overlay=overlay)
    return replace(own, licenses=near)


def _within_set(own: Library, name: str) -> Library:
    """SET/LIBRARY with this set's own name is one of the project's libraries."""
    needs, borrowed = dict(own.needs), {}
    for spelled, place in own.borrowed.items():
        owner, _, needed = spelled.partition("/")
        if not re.fullmatch(r"[\w-]+/\w[\w.+-]*", spelled, re.ASCII):
            raise ConfigError(f"{place}: expected LIBRARY or SET/LIBRARY, found {spelled!r}")
        if owner == name:
            needs[needed] = place
        else:
            borrowed[spelled] = place
    return replace(own, needs=needs, borrowed=borrowed)


def _described(name: str, key: YamlValue, like: Processor, **given: Any) -> Processor:
    name = name.lower()
    is_plain = re.fullmatch(rf"[a-z0-9_-]{{4,{_MAX_CPU_LENGTH}}}", name)
    if not (is_plain and (architecture := architecture_of_processor(name))):
        raise key.error(f"{name!r} is not a processor's name, such as gfx1310 or sm_130")
    if architecture != like.architecture:
        raise key.error(f"{name} cannot be like {like.name}, which is of another architecture")
    for feature, value in given.get("features", ()):
        if feature not in PINS:
            raise value.error(f"a target ID has no feature {feature}; it has {' and '.join(PINS)}")
    features = sorted(f for f, _ in given["features"]) if "features" in given else like.id_features
    version = given.get("isa_version") or isa_version_of(name) or like.isa_version
    waves = tuple(given.get("waves") or like.waves)
    family = given.get("family", "").lower() or None
    return Processor(name, like.triple, version, waves, tuple(features), family, like.name)


def _matrix(
    targets: dict[Any, tuple[list[int] | None, YamlValue]], place: YamlValue
) -> list[Variant]:
    variants = []
    for (processor, pins), (waves, value) in targets.items():
        with value.blamed():
            variants += [
                Variant(processor, wave, pins).checked() for wave in waves or processor.waves
            ]
    if not 0 < len(variants) <= MAX_VARIANTS:
        raise place.error(
            f"the matrix has {len(variants)} variants; it may have 1 to {MAX_VARIANTS}"
        )
    with place.blamed():
        selection.refuse_ties(variants)
    return sorted(variants, key=lambda variant: variant.order)


def _pipeline(given: dict[str, Any], folder: Path, overlay: Overlay) -> Pipeline:
    extensions = {}
    for point in filter(given.__contains__, POINTS):
        extensions[point] = [_beside(folder, overlay, *entry) for entry in given[point]]
    return Pipeline(Tuning(**{k: v for k, v in given.items() if k not in POINTS}), extensions)


def _beside(folder: Path, overlay: Overlay, extension: Any, value: YamlValue) -> Any:
    if not isinstance(extension, FileFunction):
        return extension
    if not overlay.is_file(path := str((folder / extension.path).absolute())):
        raise value.error(f"{extension.path} is not a file in {folder}")
    return FileFunction(overlay.locate(path), extension.name)


def _link_order(libraries: Collection[Library]) -> list[Library]:
    by_name = {each.name: each for each in sorted(libraries, key=lambda each: each.name)}
    for each in libraries:
        if by_name[each.name] is not each:
            raise ConfigError(f"two libraries are called {each.name}; rename one")
        for name, place in each.needs.items():
            if name not in by_name:
                raise ConfigError(f"{place}: there is no library {name}{suggestion(name, by_name)}")
    users = {name: [u.name for u in by_name.values() if name in u.needs] for name in by_name}
    try:
        return [by_name[name] for name in TopologicalSorter(users).static_order()]
    except CycleError as error:
        cycle = error.args[1]
        place = by_name[cycle[0]].needs[cycle[1]]
        raise ConfigError(
            f"{place}: these libraries need each other in a cycle: {' -> '.join(cycle)}"
        ) from None
