"""The form in which library code is shipped."""

import re
from collections import Counter

from devlibs.llvm.ir import aliases, guards, targeting
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.syntax import NAME, Attributes, is_unnamed, replace_names, unquote
from devlibs.targets import ARCHITECTURES
from devlibs.targets.controls import ABI_VERSION, OPTION_CONTROLS

# What the optimiser inferred without knowing the processor or the code object version.
_INFERRED = re.compile(r"amdgpu-(no-.*|agpr-alloc)")
# These stop inlining into a kernel that lacks them. Each call keeps its `nobuiltin`, and a GPU's
# back end calls no library, so a function such as memset cannot be turned into a call of itself.
_NO_BUILTINS = ("no-builtins", "no-builtin-")
_WAVES_PER_EU_OF_NO_PROCESSOR = "4,10"
_TARGET_KEYS = {"target-cpu", "target-features"}
# Linking piles these up, one copy for each file.
_NOISE = ("llvm.errno.tbaa", "llvm.ident", "opencl.ocl.version", "opencl.spir.version")
# HIP's headers give every file a weak copy of each. The first shows that they were included.
_FROM_HIP_HEADERS = ("__cxa_deleted_virtual", "__cxa_pure_virtual", "__assert_fail", "__assertfail")
# No GPU code reads this flag, and it stops a link with a kernel for a Windows host.
_HOST_FLAG = "wchar_size"


def remove_leftovers(module: Module) -> None:
    """Remove what the compiler adds for a program, and a library has no use for."""
    for name in _NOISE:
        module.named_metadata.pop(name, None)
    module.set_flag(_HOST_FLAG, None)
    weak = [s for s in map(module.external, _FROM_HIP_HEADERS) if s and s.linkage == "weak"]
    for symbol in weak if weak and weak[0].name == _FROM_HIP_HEADERS[0] else ():
        module.replace(symbol.with_linkage("linkonce_odr", symbol.visibility))
        module.release(symbol.name)
    module.name_unnamed()
    module.drop_mangling_escapes()
    for symbol in module.definitions():
        if symbol.linkage == "available_externally":
            module.replace(symbol.declaration())
        elif symbol.name.startswith("__hip_cuid_"):
            del module.symbols[symbol.name]


def make_shippable(module: Module, code_object_version: int | None) -> None:
    """Let linkers take just what they need. `name_wave` does the rest."""
    architecture = ARCHITECTURES[module.triple]
    if not architecture.has_weak_aliases:
        aliases.avoid_weak(module)
    for symbol in module.definitions():
        if symbol.is_local or symbol.linkage == "appending":
            continue
        is_shown = symbol.is_for_the_host
        must_stay = symbol.is_interposable or (
            symbol.is_alias and not architecture.has_weak_aliases
        )
        linkage = symbol.linkage if must_stay else "weak_odr" if is_shown else "linkonce_odr"
        module.replace(symbol.with_linkage(linkage, "protected" if is_shown else "hidden"))
        if is_shown and not symbol.is_kernel and not symbol.is_alias:
            module.keep(symbol.name, "llvm.used")  # Or clang makes it local as it links the file.
    declared = (s for s in module.symbols.values() if s.is_function and not s.is_defined)
    targeted = [symbol for symbol in declared if _TARGET_KEYS & module.attributes(symbol).keys()]
    module.edit_attributes(targeting.forget_target, targeted)
    if code_object_version and architecture.code_object_versions:
        targeting.set_code_object_version(module, code_object_version)


def name_wave(module: Module, wave: int) -> Module:
    """Make every function name its wave size and no processor.

    It is then generated for the link's processor, and inlines into any kernel. Its features replace
    the target machine's, so the wave size cannot be left to the link too.
    """
    features = [f"+wavefrontsize{wave}"] if targeting.names_waves(module) else []

    def edit(attributes: Attributes) -> None:
        for key in [
            key for key in attributes if _INFERRED.fullmatch(key) or key.startswith(_NO_BUILTINS)
        ]:
            del attributes[key]
        if attributes.get("amdgpu-waves-per-eu") == _WAVES_PER_EU_OF_NO_PROCESSOR:
            del attributes["amdgpu-waves-per-eu"]
        targeting.stamp(attributes, None, features)

    module.edit_attributes(edit)
    return module


def remove_targets(module: Module) -> None:
    """Take the processor and the guards out of code that format 1 stored."""
    guards.remove(module)
    module.edit_attributes(lambda attributes: attributes.pop("target-cpu", None))


def reopen_options(module: Module) -> None:
    """Take back what the compiler of a prebuilt module chose for the link-time options."""
    reads_arguments = "llvm.amdgcn.implicitarg.ptr" in module.symbols
    if ABI_VERSION in module.symbols or not reads_arguments:
        module.set_flag(targeting.CODE_OBJECT_FLAG, None)
    for name in filter(module.external, OPTION_CONTROLS.values()):
        module.replace(module.declaration(name))


def plain_type_names(text: str) -> str:
    """Number each struct's namesakes from 1, as clang's numbers depend on earlier files."""
    types = [unquote(name) for name in re.findall(rf"^%({NAME}) = type ", text, re.M)]
    stems = {name: re.sub(r"(?<=.)(\.\d+)+$", "", name) for name in types if not is_unnamed(name)}
    if all(name == stem for name, stem in stems.items()):
        return text
    counts: Counter[str] = Counter()
    renamed = {}
    for name, stem in stems.items():
        renamed[name] = f"{stem}.{counts[stem]}" if counts[stem] else stem
        counts[stem] += 1
    # Values and labels are spelled like types. One that is in the way takes a name that fell free.
    taken = set(renamed.values())
    freed = [name for name in renamed if name not in taken]
    renamed |= dict(
        zip([name for name in renamed.values() if name not in stems], freed, strict=True)
    )
    return replace_names(text, "%", lambda name: renamed.get(name, name))
