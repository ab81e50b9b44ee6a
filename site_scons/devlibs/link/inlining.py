"""Sparing the optimiser work that library code has been through already."""

from collections import Counter
from collections.abc import Collection

from devlibs.llvm.ir.module import Module

# AMDGPU's own limit on what inlining may make of one function, which keeps compiles short.
_MOST_BLOCKS = 1100
_NEVER = frozenset({"cold", "noinline", "optnone"})


def inline_single_calls(module: Module, own: Collection[str]) -> None:
    """Have each library function that is called once inlined first.

    LLVM would inline it in any case, but only after optimising it again by itself, which is as
    much as half of the optimiser's time.
    """
    functions = {function.name: function for function in module.functions()}
    mentioned = {symbol.name: symbol.mentions[1:] for symbol in module.definitions()}
    counts = Counter(name for names in (*mentioned.values(), module.kept()) for name in names)
    single = {name for name, f in functions.items() if f.is_local and counts[name] == 1}
    chosen = []
    for root in functions.values():
        # What an always-inline function calls is copied into each of its callers.
        if root.name in single or "alwaysinline" in module.attributes(root):
            continue
        reached, blocks = [root], root.text.count("\n\n")
        for caller in reached:  # The list grows as we go.
            for callee in (functions[name] for name in mentioned[caller.name] if name in single):
                blocks += callee.text.count("\n\n")
                if blocks <= _MOST_BLOCKS and _NEVER.isdisjoint(module.attributes(callee)):
                    reached.append(callee)
        chosen += [function for function in reached[1:] if function.name not in own]
    module.edit_attributes(lambda attributes: attributes.update(alwaysinline=None), chosen)
