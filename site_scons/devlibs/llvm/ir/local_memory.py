"""Turning each call that allocates local memory into a variable of its own."""

from devlibs.errors import InputError
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.questions import users
from devlibs.llvm.ir.symbol import Call, Symbol
from devlibs.llvm.ir.syntax import identifier, quote, split_at_type, type_at
from devlibs.targets.architectures import AddressSpaces

_SPACE = f"addrspace({AddressSpaces().local})"
ALLOCATORS = ("dl_local_alloc", "__sycl_allocateLocalMemory")


def lower_allocations(ir: str) -> str:
    """An `optimizer-early` extension. Always-inline wrappers are left for their callers' turn."""
    module = Module.parse(ir)
    for allocator in ALLOCATORS:
        if allocator in module.symbols and not module.symbols[allocator].is_defined:
            for function in users(module, allocator):
                if function.is_function and "alwaysinline" not in module.attributes(function):
                    _lower_in(module, function, allocator)
    return str(module)


def _lower_in(module: Module, function: Symbol, allocator: str) -> None:
    def variable(call: Call) -> str | None:
        if call.callee != allocator or not call.result:
            return None
        numbers = [argument.split()[-1] for argument in call.arguments]
        if len(numbers) != 2 or not all(number.isdigit() for number in numbers):
            raise InputError(
                f"{function.name} calls {allocator} with a size or alignment that is not a "
                "constant; local memory is laid out at compile time, so pass constants, "
                "directly or through always_inline functions"
            )
        size, align = map(int, numbers)
        if align.bit_count() != 1:
            raise InputError(
                f"{function.name} calls {allocator} with alignment {align}, not a power of 2"
            )
        name = module.free_name(f"{identifier(function.name)}.local.{len(module.symbols)}")
        spelled = f"@{quote(name)}"
        module.insert(
            Symbol(f"{spelled} = internal {_SPACE} global [{size} x i8] poison, align {align}")
        )
        pointer = type_at(split_at_type(call.returned)[1])
        cast = "bitcast" if pointer == f"ptr {_SPACE}" else "addrspacecast"
        return f"{call.result} = {cast} ptr {_SPACE} {spelled} to {pointer}"

    module.replace(function.with_calls(variable))
