"""What differs between GPU architectures. Other code reads these fields and compares no names."""

import re
from typing import NamedTuple


class AddressSpaces(NamedTuple):
    """LLVM's numbers for the kinds of memory."""

    flat: int = 0
    global_: int = 1
    local: int = 3  # A workgroup's own: LDS, or CUDA's shared memory.
    constant: int = 4
    private: int = 5


# Pairs of IR's float types and the functions, by their C names, that something is true of.
ByType = tuple[tuple[str, str], ...]


class Math(NamedTuple):
    """The vendor's math library, and what the back end makes of the math that not all manage.

    It cannot compile whatever is not listed.
    """

    library: str  # Where to get it, for errors.
    prefix: str  # Of its functions.
    suffixes: tuple[tuple[str, str], ...]  # Of its functions, for each type that it has.
    exact: ByType = ()
    accurate: ByType = ()  # As a library would have it, within an ulp or two.
    approximate: ByType = ()
    expanded: tuple[str, ...] = ()  # Exact in an LLVM that `expands_frem_exactly`.


class Architecture(NamedTuple):
    name: str
    triple: str  # The spelling that devlibs writes, which also names the folder of its variants.
    triple_pattern: str  # Every spelling that it reads.
    # LLVM 23's triple for one processor or family, less its version, where it has such triples.
    versioned_triple: str | None
    processor_prefix: str
    intrinsic_prefix: str
    back_end: str  # As in LLVMInitializeAMDGPUTarget.
    cpu_option: str  # How clang's driver takes a processor.

    spaces: AddressSpaces
    stack_space: int  # Where the back end needs an alloca to be.
    # The data layout's narrow pointers, for IR that states no layout.
    pointer_layout: str

    # None where each function chooses one through a feature, and so must always name it.
    fixed_wave: int | None
    # Empty where the output has no such version, so that nothing asks for one or records it.
    code_object_versions: tuple[int, ...]
    # The feature, less its number, that says which version of a virtual instruction set to write.
    isa_feature: str | None
    counts_angles_in_turns: bool  # Whether its sine and cosine take turns, rather than radians.
    has_weak_aliases: bool  # PTX lets neither an alias nor its target be weak.
    has_partial_workgroups: bool  # Whether a grid may end in a smaller workgroup.
    # Whether the kernel sets one denormal mode, for every type, in a register. Otherwise each
    # function chooses for its own instructions, and only in f32.
    has_mode_register: bool
    has_mixed_precision: bool  # Whether f32 instructions can take f16 operands.

    outputs: tuple[str, ...]  # What the back end can make; first, the one that the runtime loads.
    kernel_convention: str  # The calling convention that makes a function a kernel.
    kernel_mark: str  # What that output holds for a kernel named {}.
    runtime_symbols: tuple[str, ...]  # Defined by the driver when it loads the code.
    expands_printf: bool  # Whether an optimiser pass turns printf into calls of a library.

    consumers: tuple[str, ...]  # The ways in which stock clang compiles for it.
    offload_language: str  # clang's -x name for single-source programs.
    # Whether clang's driver looks for ROCm's device libraries, and takes ROCm's options for them.
    uses_rocm: bool
    math: Math


AMDGPU = Architecture(
    name="amdgcn",
    triple="amdgcn-amd-amdhsa",
    triple_pattern=r"(amdgcn|amdgpu[0-9a-f.]*)-(amd|unknown|)-amdhsa(-.*)?",
    versioned_triple="amdgpu{}-amd-amdhsa",
    processor_prefix="gfx",
    intrinsic_prefix="llvm.amdgcn.",
    back_end="AMDGPU",
    cpu_option="-mcpu",
    spaces=AddressSpaces(),
    stack_space=5,
    pointer_layout="p2:32-p3:32-p5:32-p6:32",
    fixed_wave=None,
    code_object_versions=(4, 5, 6),
    isa_feature=None,
    counts_angles_in_turns=True,
    has_weak_aliases=True,
    has_partial_workgroups=True,
    has_mode_register=True,
    has_mixed_precision=True,
    outputs=("hsaco", "object", "asm"),
    kernel_convention="amdgpu_kernel",
    kernel_mark="{}.kd",
    runtime_symbols=(),
    expands_printf=True,
    consumers=("hip", "opencl", "openmp", "lto"),
    offload_language="hip",
    uses_rocm=True,
    math=Math(
        library="ROCm's ocml (devlibs build --from-rocm)",
        prefix="__ocml_",
        suffixes=(("half", "_f16"), ("float", "_f32"), ("double", "_f64")),
        exact=(
            ("half float double", "llrint llround lrint lround fptosi fptoui sitofp uitofp"),
            ("half bfloat float double", "canonicalize frexp"),
        ),
        accurate=(("half float", "exp exp10 exp2 log log10 log2"),),
        approximate=(("half float", "cos pow powi sin sincos"), ("half float double", "fmod")),
        expanded=("fmod",),
    ),
)
NVIDIA = Architecture(
    name="nvptx64",
    triple="nvptx64-nvidia-cuda",
    triple_pattern=r"nvptx64(-.*)?",
    versioned_triple=None,
    processor_prefix="sm_",
    intrinsic_prefix="llvm.nvvm.",
    back_end="NVPTX",
    cpu_option="-march",
    spaces=AddressSpaces(),
    stack_space=0,
    pointer_layout="",
    fixed_wave=32,
    code_object_versions=(),
    isa_feature="ptx",
    counts_angles_in_turns=False,
    has_weak_aliases=False,
    has_partial_workgroups=False,
    has_mode_register=False,
    has_mixed_precision=False,
    outputs=("asm",),
    kernel_convention="ptx_kernel",
    kernel_mark=".entry {}(",
    runtime_symbols=("vprintf", "malloc", "free", "__assertfail"),
    expands_printf=False,
    consumers=("opencl", "openmp", "lto"),
    offload_language="cuda",
    uses_rocm=False,
    math=Math(
        library="a set that holds NVIDIA's libdevice",
        prefix="__nv_",
        suffixes=(("float", "f"), ("double", "")),
        exact=(("float double", "canonicalize frexp"),),  # These two fail on vectors of f16.
        accurate=(("float", "exp2"),),
        approximate=(("float", "cos sin"), ("half", "exp2"), ("half float double", "fmod")),
    ),
)
ARCHITECTURES = {architecture.triple: architecture for architecture in (AMDGPU, NVIDIA)}


def architecture_of(triple: str) -> Architecture | None:
    """Read a triple in any spelling. None stands for one that devlibs does not build for."""
    if triple in ARCHITECTURES:
        return ARCHITECTURES[triple]
    return next((a for a in ARCHITECTURES.values() if re.fullmatch(a.triple_pattern, triple)), None)


def architecture_of_processor(name: str) -> Architecture | None:
    """Tell by the name alone, so that a processor which is not in the table has one too."""
    return next((a for a in ARCHITECTURES.values() if name.startswith(a.processor_prefix)), None)


def triple_of(spelling: str) -> str | None:
    """Return our name for a triple, or None where it is not one that devlibs builds for."""
    architecture = architecture_of(spelling)
    return architecture.triple if architecture else None
