"""The selection rule, worked out ahead of time for tools that cannot call it."""

import contextlib
from collections.abc import Iterator, Sequence
from itertools import product

from devlibs import selection
from devlibs.errors import SelectionError
from devlibs.store.manifest import Manifest
from devlibs.targets import PROCESSORS, Processor, Variant


def _requests(processor: Processor) -> Iterator[Variant]:
    """Every request that names this processor."""
    features = sorted(processor.id_features)
    settings = product((None, True, False), repeat=len(features))
    for wave, signs in product(processor.waves, settings):
        pins = ((name, on) for name, on in zip(features, signs, strict=True) if on is not None)
        yield Variant(processor, wave, tuple(pins))


def processors_served(variant: Variant) -> list[Processor]:
    """Its own, then the members if it is a family."""
    return [variant.processor, *(p for p in PROCESSORS.values() if p.family == variant.cpu)]


def requests_served(variant: Variant) -> list[Variant]:
    requests = (each for processor in processors_served(variant) for each in _requests(processor))
    return [request for request in requests if not selection.objection(variant, request)]


def for_every_amd_request(manifests: Sequence[Manifest]) -> dict[Variant, Variant]:
    """A request that nothing serves gets the variant that would, were it installed later."""
    by_cpu: dict[str | None, list[Variant]] = {}
    for variant in (manifest.variant for manifest in manifests):
        by_cpu.setdefault(variant.cpu, []).append(variant)
    known = PROCESSORS | {found.variant.cpu: found.variant.processor for found in manifests}
    answers = {}
    for processor in (each for each in known.values() if each.architecture.uses_rocm):
        near = by_cpu.get(processor.name, []) + by_cpu.get(processor.family, [])
        for request in _requests(processor):
            answers[request] = request  # Settles a tie, once it is built.
            with contextlib.suppress(SelectionError):
                answers[request] = selection.best(near, request) or request._replace(pins=())
    return answers
