"""Finding wrong pairings among files that are to be one program."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from devlibs.inspection.evidence import TargetEvidence
from devlibs.targets import PROCESSORS, Variant
from devlibs.targets.controls import ABI_VERSION, OPTION_CONTROLS, WAVE64, contradiction
from devlibs.targets.variant import spelled_pin, target_id

_T = TypeVar("_T")


def summary(found: Sequence[TargetEvidence]) -> str:
    """The targets and wave sizes of one file."""
    kinds = {code for evidence in found for code in evidence.code}
    targets = sorted({target_id(code.cpu, code.pins) for code in kinds if code.cpu}) or [
        "no processor"
    ]
    waves = sorted({f"wave{code.wave}" for code in kinds if code.wave}) or ["no wave size"]
    versions = sorted({e.code_object_version for e in found if e.code_object_version})
    return f"{' and '.join(targets)} {' and '.join(waves)}" + "".join(
        f", code object version {version}" for version in versions
    )


def faults(found: Sequence[TargetEvidence]) -> list[str]:
    """A bundle's targets are held against the other files that they can be meant for."""
    shared = [evidence for evidence in found if not evidence.alternative]
    names = dict.fromkeys(evidence.alternative for evidence in found if evidence.alternative)
    named = {code.cpu for evidence in shared for code in evidence.code if code.cpu}

    def is_meant(target: str) -> bool:
        processor = PROCESSORS.get(target.partition(":")[0])
        return not processor or all(map(processor.runs_code_for, named))

    meant = list(filter(is_meant, names)) or names
    programs = [
        [*(e for e in found if e.alternative == name), *(shared if name in meant else ())]
        for name in names
    ]
    return list(dict.fromkeys(fault for each in programs or [shared] for fault in _faults(each)))


def _faults(found: Sequence[TargetEvidence]) -> list[str]:
    places = _first(
        [(code, f"{name} in {e.place}") for e in found for code, name in e.code.items()]
    )
    cpus = _first([(code.cpu, place) for code, place in places.items() if code.cpu])
    # A family's code runs on each of its members.
    families = {PROCESSORS[cpu].family for cpu in cpus if cpu in PROCESSORS}
    cpus = {cpu: place for cpu, place in cpus.items() if cpu not in families}
    processor = PROCESSORS.get(next(iter(cpus))) if len(cpus) == 1 else None
    waves = _first([(f"wave{code.wave}", place) for code, place in places.items() if code.wave])
    for code, place in places.items():
        if processor and code.has_features and not code.wave:
            waves.setdefault(
                f"wave{processor.waves[0]}", f"{place}, whose own features name no wave size"
            )
    pins = _first([(pin, place) for code, place in places.items() for pin in code.pins])
    mixes = {
        "triples": _first([(e.triple, e.place) for e in found if e.triple]),
        "processors": cpus,
        "wave sizes": waves,
        "code object versions": _first(
            [(str(e.code_object_version), e.place) for e in found if e.code_object_version]
        ),
    }
    for feature in sorted({name for name, _ in pins}):
        signs = {spelled_pin(pin): place for pin, place in pins.items() if pin[0] == feature}
        mixes[f"{feature} settings"] = signs
    mixed = [
        f"mixed {what}: " + "; ".join(f"{value} ({place})" for value, place in values.items())
        for what, values in mixes.items()
        if len(values) > 1
    ]
    sizes = [int(wave[4:]) for wave in waves]
    return mixed + list(dict.fromkeys(_wrong_controls(found, list(cpus), sizes)))


def _first(pairs: list[tuple[_T, str]]) -> dict[_T, str]:
    """Each value, with the first place that has it."""
    firsts: dict[_T, str] = {}
    for value, place in pairs:
        firsts.setdefault(value, place)
    return firsts


def _wrong_controls(
    found: Sequence[TargetEvidence], cpus: list[str], waves: list[int]
) -> Iterator[str]:
    processors = [PROCESSORS[cpu] for cpu in cpus if cpu in PROCESSORS]
    variants = [Variant(p, wave) for p in processors for wave in waves or p.waves]
    version = next((e.code_object_version for e in found if e.code_object_version), None)
    seen: dict[str, tuple[int, str]] = {}
    for evidence in found:
        for name, value in evidence.controls.items():
            reasons = [contradiction(name, value, variant) for variant in variants]
            said = f"{evidence.place} sets {name} to {value}"
            if reasons and all(reasons):
                yield f"{evidence.place} {reasons[0]}"
            elif name == WAVE64 and waves == [32 if value else 64]:
                yield f"{said}, which contradicts its wave{waves[0]} code"
            elif name == ABI_VERSION and version and value != version * 100:
                yield f"{said}, which contradicts code object version {version}"
            elif (
                name == OPTION_CONTROLS["flush_denormals"]
                and value
                and any(e.keeps_denormals for e in found)
            ):
                yield f"{said}, which contradicts a kernel that keeps denormals"
            elif seen.setdefault(name, (value, evidence.place))[0] != value:
                yield f"{said}, and {seen[name][1]} to {seen[name][0]}"
