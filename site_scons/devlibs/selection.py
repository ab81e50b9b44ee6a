"""The selection rule, as pure functions."""

from collections.abc import Callable, Collection, Mapping
from itertools import combinations

from devlibs.errors import SelectionError, TargetError, some, suggestion
from devlibs.targets import (
    PROCESSORS,
    Architecture,
    Processor,
    Variant,
    parse_target_id,
    parse_wave,
)

FeatureNames = Callable[[Architecture], Collection[str]]


def normalise(
    mcpu: str | None,
    wave: int | str | None = None,
    mattr: str | None = None,
    known: Mapping[str, Processor] = PROCESSORS,
    feature_names: FeatureNames = lambda _: (),
) -> Variant:
    """Turn a request into the variant that would match it exactly.

    `feature_names` gives all that the LLVM in use accepts. It is called only where `mattr` has a
    name that the tables lack.
    """
    processor, pinned = parse_target_id(mcpu or "", known)
    size = None if wave is None else parse_wave(wave)
    pins = dict(pinned)
    if mattr:
        in_features, more_pins = _read_mattr(mattr, processor, feature_names)
        if size and in_features and size != in_features:
            raise TargetError(
                f"wave{size} contradicts the features {mattr}, which mean wave{in_features}"
            )
        size = size or in_features
        for name, on in more_pins.items():
            if pins.setdefault(name, on) != on:
                raise TargetError(f"{mcpu} and the features {mattr} disagree about {name}")
    return Variant(processor, size or processor.waves[0], tuple(sorted(pins.items()))).checked()


def _read_mattr(
    mattr: str, processor: Processor, feature_names: FeatureNames
) -> tuple[int | None, dict[str, bool]]:
    # Imported here to keep a plain `select` quick.
    from devlibs.targets.features import (
        HARDWARE,
        IMPLICIT,
        MODES,
        PINS,
        features_of,
        parse_features,
    )

    names = [feature.lstrip("+-") for feature in mattr.replace(",", " ").split()]
    for name in names:
        if names.count(name) > 1:
            raise TargetError(f"the features {mattr} name {name} twice")
    wave, pins, others = parse_features(mattr)
    architecture = processor.architecture
    usual = {*(HARDWARE - IMPLICIT), *MODES} if processor.generation else set()
    isa = architecture.isa_feature
    versions = (isa, architecture.processor_prefix) if isa else ()  # Such as ptx86 and sm_90.
    for sign, name in ((feature[0], feature[1:]) for feature in others):
        is_usual = name in usual or name.startswith(versions)
        if not is_usual and name not in (accepted := feature_names(architecture)):
            known = [*usual, *accepted, *PINS, "wavefrontsize32", "wavefrontsize64"]
            raise TargetError(f"unknown feature {name}{suggestion(name, known)}")
        if sign == "+" and name in HARDWARE and name not in features_of(processor):
            raise TargetError(f"{processor.name} does not have the feature {name}")
    return wave, pins


def objection(variant: Variant, request: Variant) -> str | None:
    """Say why a variant cannot serve a request, or return None if it can."""
    if not request.processor.runs_code_for(variant.cpu):
        return "is a different processor"
    if variant.wave != request.wave:
        return "has the other wave size"
    if not set(variant.pins) <= set(request.pins):
        return "has a pin that the request does not share"
    return None


def rank(variant: Variant) -> tuple[bool, int]:
    return not variant.processor.is_family, len(variant.pins)


def best(built: Collection[Variant], request: Variant) -> Variant | None:
    """Exact beats family, then more pins win. Order never matters."""
    serving = {variant for variant in built if not objection(variant, request)}
    ranked = sorted(serving, key=lambda variant: (rank(variant), variant.order), reverse=True)
    if len(ranked) > 1 and rank(ranked[0]) == rank(ranked[1]):
        raise SelectionError(_tie(ranked[1], ranked[0]))
    return ranked[0] if ranked else None


def fallback(variant: Variant, request: Variant) -> str | None:
    """Say why the match is not exact."""
    if variant.cpu != request.cpu:
        return f"{request.cpu} is served by its family, {variant.cpu}"
    if variant.pins != request.pins:
        return f"{request.target_id} is served by {variant.target_id}, which pins less"
    return None


def refuse_ties(matrix: Collection[Variant]) -> None:
    """Refuse a matrix in which some request would have two best variants."""
    for one, other in combinations([variant for variant in matrix if len(variant.pins) == 1], 2):
        if one[:2] == other[:2] and one.pins[0][0] != other.pins[0][0]:
            best(matrix, _with_both_pins(one, other))


def _with_both_pins(one: Variant, other: Variant) -> Variant:
    return one._replace(pins=tuple(sorted(one.pins + other.pins)))


def _tie(one: Variant, other: Variant) -> str:
    both = _with_both_pins(one, other)
    return (
        f"{one} and {other} would serve {both.target_id} equally well; "
        f"remove one, or add {line_for(both)}"
    )


def line_for(variant: Variant) -> str:
    key = f'"{variant.target_id}"' if variant.pins else variant.target_id
    return f"`{key}: [{variant.wave}]` under targets in variants.yaml"


def no_match(built: Collection[Variant], request: Variant) -> SelectionError:
    """Name the near misses, why each failed, and the way out."""

    def distance(variant: Variant) -> tuple[bool, int, object]:
        apart = abs(variant.processor.isa_version - request.processor.isa_version)
        return not request.processor.runs_code_for(variant.cpu), apart, variant.order

    related = (v for v in built if v.processor.generation == request.processor.generation)
    near = sorted(set(related), key=distance)[:4]
    width = max((len(str(variant)) for variant in near), default=0)
    misses = [f"  {variant!s:{width}}  {objection(variant, request)}" for variant in near]
    lines = [
        f"no wave{request.wave} variant serves {request.target_id}",
        *(misses or [f"  {what_is_built(built)}"]),
        f"add {line_for(request)}",
    ]
    return SelectionError("\n".join(lines))


def what_is_built(built: Collection[Variant]) -> str:
    ordered = sorted(set(built), key=lambda variant: variant.order)
    return f"built: {some(ordered, 12) or 'nothing'}"
