"""Pointing a module's math at the libraries. docs/math-lowering.md gives the rule."""

from collections.abc import Collection, Iterable
from functools import partial

from devlibs.llvm.function_writer import FunctionWriter, Prototype
from devlibs.llvm.ir import signatures
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.math import table, uses
from devlibs.llvm.math.suppliers import SignatureOf, Suppliers, Unserved, fits
from devlibs.llvm.math.table import C_FUNCTIONS, SHAPES, Operation, Support
from devlibs.targets.architectures import Architecture


class Lowering:
    """Each method returns whether it changed the module. What it cannot serve, it leaves."""

    def __init__(
        self,
        architecture: Architecture,
        llvm_major: int,
        signature_of: SignatureOf,
        unsafe_math: bool = False,
        written_by_user: Iterable[Operation] = (),
    ) -> None:
        self._architecture, self._signature_of = architecture, signature_of
        self._support = partial(table.support, architecture=architecture, llvm_major=llvm_major)
        self._unsafe_math = unsafe_math
        # clang turns a call of expf into an intrinsic, and a library's own expf is still to win.
        self._wanted_by_name = {
            operation
            for operation in written_by_user
            if self._support(operation) is Support.ACCURATE and signature_of(operation.c_name or "")
        }

    def may_lower(self, operations: Iterable[Operation]) -> bool:
        return any(map(self._is_wanting, operations))

    def may_lower_in(self, function: Symbol) -> bool:
        return self.may_lower(uses.operations_of(function))

    def _is_wanting(self, operation: Operation) -> bool:
        is_poor = self._support(operation) in (Support.APPROXIMATE, Support.NONE)
        return is_poor or operation in self._wanted_by_name

    def c_calls(self, module: Module) -> bool:
        """Serve the C functions that no library defines by their C name."""
        changed = False
        for name in [name for name in module.symbols if name in C_FUNCTIONS]:
            declared, operation = module.symbols.get(name), C_FUNCTIONS[name]
            if not declared or declared.is_defined or not declared.is_function:
                continue
            prototype = Prototype.parse(signatures.signature(module, declared))
            if self._signature_of(name) or not fits(
                prototype, SHAPES[operation.function], operation.type
            ):
                continue
            try:
                result = self._suppliers().for_c_call(
                    writer := FunctionWriter(prototype), operation
                )
            except Unserved:
                continue
            made = writer.add_to(module, f"devlibs.{name}", result)
            del module.symbols[name]
            module.rename({name: made})
            changed = True
        return changed

    def intrinsics(self, module: Module, early: bool = False) -> bool:
        """Serve the intrinsics and instructions.

        `early` is before the optimiser has folded what it can. Only those are served then whose
        meaning depends on the function that they are in, which inlining would hide.
        """
        if not self.may_lower(operations := uses.operations_in(module)):
            return False
        changed, made = False, dict[object, str | None]()
        within = self._suppliers_by_function(module, operations)

        def serve(function: Symbol, use: uses.MathUse) -> str | None:
            support = self._support(use.operation)
            if not self._is_wanting(use.operation):
                return None
            is_native = function.name.startswith(f"{self._architecture.math.prefix}native_")
            # powi with afn would go through a logarithm, which a negative number does not have.
            may_approximate = support is not Support.NONE and use.operation.function != "powi"
            approximated = (
                uses.APPROXIMATELY if may_approximate and not use.allows_approximation else None
            )
            if may_approximate and (use.allows_approximation or self._unsafe_math or is_native):
                return approximated
            suppliers = self._names_for(use.operation)
            excluded = frozenset(within.get(function.name, ())).intersection(suppliers)
            if early and not excluded:
                return None
            if (key := (use.operation, use.prototype, excluded)) not in made:
                made[key] = self._wrapper(module, use, excluded)
            # A library that defines sinf by the intrinsic, with nothing better, means the hardware.
            return made[key] or (
                approximated if excluded and support is Support.APPROXIMATE else None
            )

        self._free_names(module, operations)
        for function in filter(self.may_lower_in, module.functions()):
            if (edited := uses.replaced(function, partial(serve, function))).text != function.text:
                module.replace(edited)
                changed = True
        return changed

    def _names_for(self, operation: Operation) -> list[str]:
        """Its suppliers, and those of the operations that it may be made from."""
        function, kind = operation
        parts = [
            f"{name}{function[6:]}" for name in ("sin", "cos") if function.startswith("sincos")
        ]
        related = (Operation(f, k) for f in (function, *parts) for k in {kind, "float"})
        return [name for each in related for name in each.suppliers(self._architecture)]

    def _suppliers_by_function(
        self, module: Module, operations: Iterable[Operation]
    ) -> dict[str, list[str]]:
        """The suppliers that each function is a part of, and so must not call."""
        within: dict[str, list[str]] = {}
        for supplier in {name for each in operations for name in self._names_for(each)}:
            reached = [supplier] if module.external(supplier) else []
            seen = set(reached)
            for name in reached:  # The list grows as we go.
                within.setdefault(name, []).append(supplier)
                reached += (new := [used for used in module.symbols[name].uses if used not in seen])
                seen.update(new)
        return within

    def _free_names(self, module: Module, operations: Iterable[Operation]) -> None:
        names = {name for each in operations for name in self._names_for(each)}
        taken = [
            name for name in sorted(names & module.symbols.keys()) if not module.external(name)
        ]
        module.rename({name: module.free_name(f"{name}.local") for name in taken})

    def _suppliers(self, excluded: Collection[str] = ()) -> Suppliers:
        return Suppliers(self._architecture, self._signature_of, self._support, excluded)

    def _wrapper(self, module: Module, use: uses.MathUse, excluded: Collection[str]) -> str | None:
        writer = FunctionWriter(use.prototype)
        try:
            result = self._suppliers(excluded).for_intrinsic(writer, use.operation)
        except Unserved:
            return None
        if use.operation in map(table.of_intrinsic, writer.callees):  # Nothing better was found.
            return None
        return writer.add_to(
            module, f"devlibs.{use.operation.function}.{use.operation.type}", result
        )
