"""The preprocessor names through which a source can tell one variant from another."""

from collections.abc import Iterable

from devlibs.targets.processors import PROCESSORS, Processor

WAVE_SIZE_MACRO = "__DEVLIBS_WAVE_SIZE__"

# A test holds these against the differences between the compiler's predefined macros.
_FIXED = f"""
    {WAVE_SIZE_MACRO} __has_builtin __has_constexpr_builtin
    __amdgcn_processor__ __amdgcn_target_id__ __amdgcn_feature_sramecc__ __amdgcn_feature_xnack__
    __AMDGCN_CUMODE__ __AMDGCN_WAVEFRONT_SIZE __AMDGCN_WAVEFRONT_SIZE__
    FP_FAST_FMA FP_FAST_FMAF FP_FAST_FMA_HALF __HAS_FMAF__ __HAS_FP64__ __HAS_LDEXPF__
    __CUDA_ARCH__ __CUDA_ARCH_SPECIFIC__ __CUDA_ARCH_FAMILY_SPECIFIC__
"""


def target_macros(described: Iterable[Processor] = ()) -> list[str]:
    """List them for every known processor, so that the matrix never changes how a file builds."""
    names = set(_FIXED.split())
    for processor in (*PROCESSORS.values(), *described):
        if processor.generation:
            names.add(f"__{processor.name.replace('-', '_')}__")
            names.add(f"__{processor.generation.upper()}__")
        else:
            number = processor.name.removeprefix("sm_").rstrip("af")
            names.add(f"__CUDA_ARCH_FEAT_SM{number}_ALL")
    return sorted(names)
