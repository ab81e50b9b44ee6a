"""A stamped copy must be what LLVM would have written for that variant."""

from hypothesis import given
from hypothesis import strategies as st

from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.shipping import make_shippable
from devlibs.llvm.stamp import PLACEHOLDER, Stamp, Template
from devlibs.targets import PROCESSORS, Variant
from support import bitcode_of, ir_of

PINNED = Variant(PROCESSORS["gfx9-4-generic"], 64, (("sramecc", True), ("xnack", False)))
variants = st.sampled_from([PINNED, *(Variant(p, w) for p in PROCESSORS.values() for w in p.waves)])
attributes = st.sets(
    st.sampled_from(
        [
            "nounwind",
            "memory(none)",
            '"target-features"="+dpp"',
            '"x"="gfx1100"',
            "alignstack(16)",
            '"y"',
        ]
    ),
)


@given(st.lists(attributes, max_size=6), variants, variants)
def test_stamping_and_retargeting_equal_the_edit_as_text(groups, first, second):
    functions = (
        f"define void @f{n}() {' '.join(sorted(g))} {{ ret void }}\n" for n, g in enumerate(groups)
    )
    module = Module.parse(ir_of(bitcode_of("".join(functions))))
    make_shippable(module, None)
    template = bitcode_of(text := str(module))

    def expected(variant):
        edited = text
        for old, new in zip(PLACEHOLDER, Stamp.of(variant), strict=True):
            edited = edited.replace(old, new)
        return ir_of(bitcode_of(edited))

    stamped = Template(template).stamped(Stamp.of(first))
    assert len(stamped) == len(template) and ir_of(stamped) == expected(first)
    retargeted = Template(stamped, stamp=Stamp.of(first)).stamped(Stamp.of(second))
    assert retargeted == Template(template).stamped(Stamp.of(second))
