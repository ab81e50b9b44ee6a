"""One source's specialised code, ready to ship, with what is known about its symbols."""

import re
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from devlibs.build.members import GENERATED_PREFIX, PackedModule, pack, visible
from devlibs.build.symbols import Common, Strength, SymbolTable
from devlibs.errors import InputError
from devlibs.files import digest
from devlibs.llvm.back_end_trials import trials_in
from devlibs.llvm.engine import Machine
from devlibs.llvm.ir import groups, signatures, targeting, workgroup_scope
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.shipping import make_shippable, name_wave, remove_leftovers
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.ir.syntax import quote
from devlibs.llvm.math import half_operands
from devlibs.llvm.math import uses as math_uses
from devlibs.llvm.math.table import Support, support
from devlibs.llvm.toolchain import Toolchain
from devlibs.targets import ARCHITECTURES

# Stands for the user of whatever a unit's constructors and `used` statics need.
ROOT = ""
_STRENGTHS: dict[str, Strength] = {
    "common": "common",
    "weak": "weak",
    "linkonce": "weak",
    "weak_odr": "odr",
    "linkonce_odr": "inline",
}


class TranslationUnit(NamedTuple):
    """A translation unit. What its local symbols use and need is put down to their users."""

    key: str  # changes with any of the rest
    symbols: SymbolTable
    users: dict[str, list[str]]  # each symbol used: the definitions that use it
    math: dict[str, list[str]]  # each C function that clang made an intrinsic of: its callers
    requirements: dict[str, list[str]]  # each thing asked of the processor: those that ask it
    synchronising: list[str]  # the definitions that synchronise a workgroup, directly or not
    has_roots: bool  # whether it has an effect even if nothing uses its symbols
    packed: PackedModule
    misfits: tuple[str, ...] = ()  # the processors whose answers give the source other code

    def unfit_for(self, misfits: tuple[str, ...]) -> "TranslationUnit":
        return self._replace(key=digest(self.key + repr(misfits))[:24], misfits=misfits)


def finish(
    module: Module, toolchain: Toolchain, code_object_version: int | None, waves: Iterable[int]
) -> dict[int, TranslationUnit]:
    """Describe a module that asks no more questions, and pack it for each wave size."""
    remove_leftovers(module)
    _refuse_what_cannot_link(module)
    module = groups.without_unused(module)
    shared, roots = visible(module.definitions()), groups.roots(module)
    users: dict[str, list[str]] = {}
    math: dict[str, list[str]] = {}
    requirements: dict[str, list[str]] = {}
    lowered = _lowered_math(module, toolchain)
    for user, symbols in [*((symbol.name, [symbol]) for symbol in shared), (ROOT, roots)]:
        reached = groups.reached(module, symbols)
        used = (name for each in reached if not each.is_alias for name in each.uses)
        for name in dict.fromkeys(used):
            if _is_resolved_by_name(module.symbols[name]):
                users.setdefault(name, []).append(user)
        for name in dict.fromkeys(n for each in reached for n in lowered.get(each.name, ())):
            math.setdefault(name, []).append(user)
        functions = (symbol for symbol in reached if symbol.is_function)
        needed = (r for f in functions for r in (*targeting.requirements(module, f), *trials_in(f)))
        for requirement in dict.fromkeys(needed):
            requirements.setdefault(requirement, []).append(user)
    table = _symbol_table(module, shared, toolchain)
    synchronising = workgroup_scope.inline_into_kernels(module)
    described = table, users, math, requirements, synchronising, bool(roots or module.assembly)
    description = digest(repr(described))
    make_shippable(module, code_object_version)
    if half_operands.are_misselected(ARCHITECTURES[module.triple], toolchain.major):
        half_operands.set_apart(module)
    packs = {wave: pack(name_wave(module.copy(), wave), wave, toolchain) for wave in waves}
    return {
        w: TranslationUnit(digest(p.key + description)[:24], *described, p)
        for w, p in packs.items()
    }


def _lowered_math(module: Module, toolchain: Toolchain) -> dict[str, list[str]]:
    """By function: the C names of the operations that the back end lacks or would approximate."""
    found: dict[str, list[str]] = {}

    def note(function: Symbol, use: math_uses.MathUse) -> None:
        level = support(use.operation, ARCHITECTURES[module.triple], toolchain.major)
        is_poor = level is Support.APPROXIMATE and not use.allows_approximation
        if (is_poor or level is Support.NONE) and use.operation.c_name:
            found.setdefault(function.name, []).append(use.operation.c_name)

    for function in module.functions() if math_uses.operations_in(module) else ():
        math_uses.replaced(function, partial(note, function))
    return found


def _refuse_what_cannot_link(module: Module) -> None:
    for symbol in module.symbols.values():
        if symbol.is_ifunc:
            raise InputError(f"{symbol.name} is an ifunc, which no GPU's loader resolves")
        if not symbol.is_local and re.search("[\ud800-\udfff]", symbol.name):
            raise InputError(f"the name @{quote(symbol.name)} is not UTF-8")


def _is_resolved_by_name(symbol: Symbol) -> bool:
    if symbol.is_local or symbol.linkage == "appending":
        return False
    return symbol.is_defined or symbol.linkage == "extern_weak" or not symbol.may_stay_undefined


def _symbol_table(module: Module, shared: list[Symbol], toolchain: Toolchain) -> SymbolTable:
    uses: dict[str, dict[str, str]] = {}
    for user, name, used_as in signatures.uses_of_declarations(module):
        if _is_resolved_by_name(module.symbols[name]):
            uses.setdefault(name, {}).setdefault(used_as, quote(user))
    strengths = {s.name: _STRENGTHS[s.linkage] for s in shared if s.linkage != "external"}
    # One of our own archives can be a source.
    strengths |= {s.name: "inline" for s in shared if s.name.startswith(GENERATED_PREFIX)}
    return SymbolTable(
        {symbol.name: signatures.signature(module, symbol) for symbol in shared},
        strengths,
        _commons(module, [symbol for symbol in shared if symbol.linkage == "common"], toolchain),
        uses,
        [name for name, symbol in module.symbols.items() if symbol.linkage == "extern_weak"],
        {
            s.name: n
            for s in shared
            if (f := module.aliasee(s)).is_function and (n := f.unread_parameters)
        },
    )


def _commons(module: Module, variables: list[Symbol], toolchain: Toolchain) -> dict[str, Common]:
    """LLVM knows each type's size, as the address of the second in an array at null."""
    if not variables:
        return {}
    asking = module.extract([variable.name for variable in variables])
    for variable in variables:
        size = f"ptrtoint (ptr getelementptr ({variable.value_type}, ptr null, i32 1) to i64)"
        name = asking.free_name("size")
        asking.insert(Symbol(f"define i64 @{name}() {{\n  ret i64 {size}\n}}"))
    code = toolchain.load(str(asking))
    code.run("instcombine", Machine(module.triple))
    sizes = map(int, re.findall(r"^  ret i64 (\d+)$", code.text(), re.M))
    return {v.name: Common(n, v.alignment or 1) for v, n in zip(variables, sizes, strict=True)}
