"""Choosing what computes an operation, and writing the function that calls it."""

from collections.abc import Callable, Collection, Sequence

from devlibs.llvm.function_writer import (
    FLOAT_SUFFIXES,
    FunctionWriter,
    Prototype,
    TypedValue,
    lanes_of,
)
from devlibs.llvm.ir import signatures
from devlibs.llvm.ir.syntax import bracketed
from devlibs.llvm.math.expansions import EXPANSIONS
from devlibs.llvm.math.table import EXACT_INTRINSICS, OTHER_INTRINSICS, SHAPES, Operation, Support
from devlibs.targets.architectures import Architecture

SignatureOf = Callable[[str], str | None]  # None where nothing defines the name.


class Unserved(Exception):
    pass


def fits(prototype: Prototype, shape: str, kind: str) -> bool:
    """Integers may have any width, since `long` has the host's."""

    def is_right(letter: str, given: str) -> bool:
        if letter in "FIs":
            return given.startswith("ptr") and not given.endswith(("byval", "byref"))
        if letter == "i":
            return given[0] == "i" and given[1:].isdigit()
        return given == {"f": kind, "d": "double", "v": "void"}[letter]

    types = (prototype.result, *prototype.parameters)
    return len(types) == len(shape) and all(map(is_right, shape, types))


class Suppliers:
    """An operation's results are values here: the one returned, then those written to pointers."""

    def __init__(
        self,
        architecture: Architecture,
        signature_of: SignatureOf,
        support: Callable[[Operation], Support],
        excluded: Collection[str] = (),
    ) -> None:
        self._architecture, self._signature_of = architecture, signature_of
        self._support, self._excluded = support, excluded

    def for_c_call(self, to: FunctionWriter, operation: Operation) -> TypedValue:
        """Use the intrinsic if there is one, so that the optimiser folds constants."""
        function, kind = operation
        given = list(zip(SHAPES[function][1:], to.arguments, strict=True))
        arguments = [value for letter, value in given if letter not in "FI"]
        if function in EXACT_INTRINSICS or (
            function in OTHER_INTRINSICS and len(set(SHAPES[function])) == 1
        ):
            results = [
                to.intrinsic(f"{EXACT_INTRINSICS.get(function, function)}.{{}}", kind, *arguments)
            ]
        elif function == "fmod":
            results = [to.binary("frem", *arguments)]
        else:
            results = self._computed(to, operation, arguments)
        for pointer in reversed([value for letter, value in given if letter in "FI"]):
            to.emit("void", f"store {results.pop()}, {pointer}")
        return to.resized(results[0], to.prototype.result) if results else TypedValue("void", "")

    def for_intrinsic(self, to: FunctionWriter, operation: Operation) -> TypedValue:
        """Its result may be a vector, and a struct of those."""
        whole = to.prototype.result
        types = bracketed(whole, 0)[0] if whole[0] == "{" else [whole]
        if count := lanes_of(types[0])[0]:
            parts = [TypedValue(kind, "poison") for kind in types]
            for lane in range(count):
                results = self._computed(to, operation, [_lane(to, a, lane) for a in to.arguments])
                for n, (part, result) in enumerate(zip(parts, results, strict=True)):
                    element = to.resized(result, lanes_of(part.type)[1])
                    parts[n] = to.emit(part.type, f"insertelement {part}, {element}, i32 {lane}")
        else:
            parts = list(map(to.resized, self._computed(to, operation, to.arguments), types))
        packed = TypedValue(whole, "poison")
        for n, part in enumerate(parts if len(parts) > 1 else ()):
            packed = to.emit(whole, f"insertvalue {packed}, {part}, {n}")
        return packed if len(parts) > 1 else parts[0]

    def _computed(
        self, to: FunctionWriter, operation: Operation, arguments: Sequence[TypedValue]
    ) -> list[TypedValue]:
        function, kind = operation
        if kind == "fp128":
            raise Unserved
        is_narrow = kind in ("half", "bfloat")
        if function in EXPANSIONS and not (is_narrow and function == "frexp"):
            return EXPANSIONS[function](to, kind, arguments)
        for name in operation.suppliers(self._architecture):
            if name not in self._excluded and (prototype := self._prototype(name, operation)):
                return self._called(to, name, prototype, operation, arguments)
        if function != "frexp" and self._support(operation) in (Support.EXACT, Support.ACCURATE):
            if function == "fmod":
                return [to.binary("frem", *arguments)]
            return [to.intrinsic(f"{function}.{{}}", kind, *arguments)]
        if function == "nexttoward":
            return self._next_toward(to, kind, *arguments)
        if is_narrow and function != "nextafter":
            widened = [to.resized(a, "float") if a.type == kind else a for a in arguments]
            results = self._computed(to, Operation(function, "float"), widened)
            return [to.resized(r, kind) if r.type in FLOAT_SUFFIXES else r for r in results]
        if function in ("sincos", "sincospi"):
            halves = (Operation(name + function[6:], kind) for name in ("sin", "cos"))
            return [self._computed(to, half, arguments)[0] for half in halves]
        raise Unserved

    def _prototype(self, name: str, operation: Operation) -> Prototype | None:
        """A library's function that merely shares the name is passed over."""
        signature = self._signature_of(name)
        if not signature or signatures.is_variable(signature):
            return None
        prototype, shape = Prototype.parse(signature), SHAPES[operation.function]
        shapes = [shape, "ffF"] if shape == "vfFF" else [shape]  # ocml returns the sine.
        pointers = (kind for kind in prototype.parameters if kind.startswith("ptr"))
        to_the_stack = ("ptr", f"ptr addrspace({self._architecture.stack_space})")
        is_usable = all(kind in to_the_stack for kind in pointers)
        return (
            prototype
            if is_usable and any(fits(prototype, s, operation.type) for s in shapes)
            else None
        )

    def _called(
        self,
        to: FunctionWriter,
        name: str,
        prototype: Prototype,
        operation: Operation,
        arguments: Sequence[TypedValue],
    ) -> list[TypedValue]:
        passed = list(map(to.resized, arguments, prototype.parameters))
        written = "i32" if "I" in SHAPES[operation.function] else operation.type
        space = self._architecture.stack_space
        slots = []
        for pointer in prototype.parameters[len(passed) :]:
            slot_type = f"ptr addrspace({space})" if space else "ptr"
            slots.append(to.emit(slot_type, f"alloca {written}, addrspace({space})"))
            passed.append(to.cast("addrspacecast", slots[-1], pointer))
        returned = to.call(name, prototype, passed)
        loaded = [to.emit(written, f"load {written}, {slot}") for slot in slots]
        return loaded if returned.type == "void" else [returned, *loaded]

    def _next_toward(
        self, to: FunctionWriter, kind: str, x: TypedValue, goal: TypedValue
    ) -> list[TypedValue]:
        """The goal is wider, so it gives only a direction unless it is equal, or NaN."""
        wide = to.resized(x, "double")
        infinity = to.intrinsic(
            "copysign.{}",
            "double",
            TypedValue("double", "0x7FF0000000000000"),
            to.binary("fsub", goal, wide),
        )
        direction = to.select(to.binary("fcmp one", wide, goal), infinity, goal)
        return self._computed(to, Operation("nextafter", kind), [x, to.resized(direction, kind)])


def _lane(to: FunctionWriter, value: TypedValue, lane: int) -> TypedValue:
    count, element = lanes_of(value.type)
    return to.emit(element, f"extractelement {value}, i32 {lane}") if count else value
