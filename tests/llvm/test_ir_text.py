"""Edits of IR text must let everything that they do not mean to change pass through."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from devlibs import InputError
from devlibs.llvm.binding import llvm
from devlibs.llvm.ir import denormals, groups, questions, signatures, targeting
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.shipping import make_shippable, plain_type_names
from devlibs.llvm.ir.syntax import parse_attributes, print_attributes, quote, unquote

AWKWARD = r"""
target datalayout = "A5-G1"
target triple = "amdgcn-amd-amdhsa"
%0 = type { i8, i64 }
%"struct.a b" = type { i32, %0 }
$"in comdat" = comdat any
$shared = comdat any
@text = private addrspace(4) constant [66 x i8] c"define void @ghost() #0 {\0A}\0A call i32 @llvm.amdgcn.wavefrontsize()"
@0 = internal addrspace(1) global %"struct.a b" zeroinitializer
@table = addrspace(1) constant [1 x ptr] [ptr @"odd \22name\22 (é)"], section "a, align 3"
@partner = linkonce_odr addrspace(1) global i32 0, comdat($shared)
@llvm.used = appending addrspace(1) global [1 x ptr] [ptr @kept], section "llvm.metadata"
@other_name = alias i32 (ptr addrspace(5), <2 x half>), ptr @"odd \22name\22 (é)"

define i32 @"odd \22name\22 (é)"(ptr addrspace(5) byval(%0) %"x)", <2 x half> %y) #0 section "#7" !dbg !4 {
  %size = call i32 @llvm.amdgcn.wavefrontsize(), !dbg !6
  store i32 %size, ptr addrspace(1) @0
  call void asm sideeffect "; } @ghost #0", ""()
  ret i32 %size
}
define linkonce_odr ptr addrspace(4) @"in comdat"() comdat { ret ptr addrspace(4) @text }
define linkonce_odr { i8, i64 } @shared(i32, ...) comdat { ret { i8, i64 } zeroinitializer }
define internal void @kept() { ret void }
declare i32 @llvm.amdgcn.wavefrontsize()

attributes #0 = { nounwind memory(argmem: read) "note"="a } b #1" "target-features"="+dpp,+wavefrontsize32" }
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "@ghost !9 #0.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(name: "odd", scope: !1, file: !1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DISubroutineType(types: !{})
!6 = !DILocation(line: 2, scope: !4)
"""
ODD = 'odd "name" (é)'


def printed(text):
    parsed = llvm.parse_assembly(str(text), llvm.create_context())
    parsed.verify()
    return str(parsed)


@pytest.fixture
def module():
    return Module.parse(printed(AWKWARD))


def test_parsing_and_printing_changes_nothing(module):
    assert printed(module) == printed(AWKWARD)
    assert "ghost" not in module.symbols and module.symbols["other_name"].uses == [ODD]


def test_stamping_and_answering_touch_only_their_own(module):
    questions.queries_to_loads(module)
    questions.answer(module, {"__devlibs_wave_size": 64})
    module.edit_attributes(lambda found: targeting.stamp(found, "gfx1100", ["+wavefrontsize64"]))
    again = Module.parse(text := printed(module))
    assert all(targeting.claim(again, f)[:2] == ("gfx1100", 64) for f in again.functions())
    assert targeting.claim(again, again.symbols[ODD]).features == ("+dpp",)
    assert text.count("amdgcn.wavefrontsize") == 1  # The one in the string.
    for kept in (
        '"note"="a } b #1"',
        'section "#7"',
        '"; } @ghost #0"',
        "comdat($shared)",
        '"@ghost !9 #0.c"',
    ):
        assert kept in text


def test_any_inseparable_group_stands_alone(module):
    make_shippable(module, None)
    local = {name for name, symbol in module.symbols.items() if symbol.is_local}
    found = [
        [s.name for s in group] for group in groups.inseparable(module, module.definitions(), local)
    ]
    assert sorted(map(sorted, found)) == [
        ["\x000", ODD, "other_name"],
        ["in comdat", "text"],
        ["kept"],
        ["partner", "shared"],
        ["table"],
    ]
    for names in found:
        part = Module.parse(printed(module.extract(names)))
        assert {symbol.name for symbol in part.definitions()} == set(names)
        assert part.kept() == {"kept", "table", "partner"}.intersection(names)


def test_renaming_reaches_every_use_and_no_string(module):
    module.rename({ODD: "plain", "in comdat": "moved", "kept": "still kept", "ghost": "wrong"})
    again = Module.parse(text := printed(module))
    assert again.symbols["table"].uses == again.symbols["other_name"].uses == ["plain"]
    assert 'comdat($"in comdat")' in text and "wrong" not in text
    assert list(again.used["llvm.used"]) == ["still kept"]


def test_signatures(module):
    assert {
        name: signatures.signature(module, module.symbols[name])
        for name in ("other_name", "shared", "\x000")
    } == {
        "other_name": "i32 (ptr addrspace(5) byval, <2 x half>)",
        "shared": "{ i8, i64 } (i32, ...)",
        "\x000": "addrspace(1) { i32, { i8, i64 } }",
    }


def test_struct_names_do_not_depend_on_earlier_files():
    def text(a, b):
        return f'%{a} = type {{ i8 }}\n%{b} = type {{ i16 }}\n@g = global {{ %{a}, %{b}, [11 x i8] }} zeroinitializer, section "%struct.s.7"\n'

    assert plain_type_names(text("struct.s.7", "struct.s.9")) == plain_type_names(
        text("struct.s", "struct.s.0")
    )


@given(st.text(min_size=1).filter(lambda name: "\0" not in name))
def test_any_name_is_quoted_as_llvm_reads_it(name):
    assert unquote(quote(name)) == name
    line = f"@{quote(name)} = global i8 0"
    assert line in printed(line) and list(Module.parse(printed(line)).symbols) == [name]


def test_an_unnamed_symbol_is_not_the_one_named_by_its_number():
    module = Module.parse(printed('@0 = internal global i8 1\n@"0" = global ptr @0'))
    module.name_unnamed()
    again = Module.parse(printed(module))
    assert again.symbols[again.symbols["0"].uses[0]].initializer == "1"


def test_structs_values_and_labels_with_one_stem_stay_apart():
    text = printed("""%T = type { i32 }
%T.0 = type { i64, i64 }
%T.7 = type { i8 }
define ptr @f(ptr %T.1) {
  br label %T.2
T.2:
  %a = getelementptr %T, ptr %T.1, i32 1
  %b = getelementptr %T.0, ptr %a, i32 1
  %c = getelementptr %T.7, ptr %b, i32 1
  ret ptr %c
}""")
    module = Module.parse(printed(plain_type_names(f'; a lone " in a comment\n{text}')))
    used = re.findall(r"getelementptr (\S+),", module.symbols["f"].text)
    assert used == ["%T", "%T.1", "%T.2"]
    assert [module.type_body(name) for name in used] == ["{ i32 }", "{ i64, i64 }", "{ i8 }"]


SYNTAX_IN_STRINGS = r"""
%"a@b = type (" = type { i8 }
$c = comdat any
@"x comdat y" = global i8 0, section " comdat, align 2", comdat($c), align 4
declare %"a@b = type (" @callee(ptr)
declare i32 @unwind(...)
define void @"amdgpu_kernel f"(ptr "k"=" byval" %p) prefix ptr @"x comdat y" personality ptr @unwind {
  %r = invoke %"a@b = type (" @callee(ptr %p) [ "deopt"(i32 1) ] to label %ok unwind label %bad
ok:
  call void asm "call void @ghost(i32 1)", ""()
  ret void
bad:
  %l = landingpad i8 cleanup
  ret void
}"""


def test_strings_that_look_like_syntax_are_only_strings():
    module = Module.parse(printed(SYNTAX_IN_STRINGS))
    function, variable = module.symbols["amdgpu_kernel f"], module.symbols["x comdat y"]
    assert [(call.callee, call.arguments) for call in function.calls] == [("callee", ["ptr %p"])]
    assert signatures.signature(module, function) == "void (ptr)" and not function.is_kernel
    assert signatures.signature(module, module.symbols["callee"]) == "{ i8 } (ptr)"
    assert (variable.comdat, variable.alignment) == ("$c", 4)
    assert (
        'section " comdat, align 2", align 8' in variable.with_comdat(None).with_alignment(8).text
    )
    part = Module.parse(printed(module.extract([function.name])))
    assert not part.symbols[variable.name].is_defined


def test_a_block_address_stays_with_its_function():
    text = "@t = global ptr blockaddress(@f, %b)\ndefine void @f() {\nbr label %b\nb:\nret void\n}"
    module = Module.parse(printed(text))
    assert len(groups.inseparable(module, module.definitions(), ())) == 1


def test_module_assembly_as_llvm_23_prints_it():
    text = 'module asm\n    "a"\n    "b"\n\n@g = global i8 0\n'
    assert 'module asm\n    "a"\n    "b"\n' in str(Module.parse(text))


def test_comments_on_operands_as_llvm_23_prints_them():
    text = 'define void @f() {\n  call void @g(ptr "/* a */ " null, /* (pnorm) */ i32 256)\n}\n'
    assert Module.parse(text).symbols["f"].calls[0].arguments == ['ptr "/* a */ " null', "i32 256"]


def test_an_escaped_name_is_the_same_symbol():
    text = '@"\\01g" = external global i8\n@g = global i8 1\n@p = global ptr @"\\01g"'
    (module := Module.parse(printed(text))).drop_mangling_escapes()
    assert list(module.symbols) == ["g", "p"] and "@p = global ptr @g" in printed(module)


@pytest.mark.parametrize(
    ("text", "edit", "said"),
    [
        ("@a = global i8 0\n@b = global i8 1\n", lambda m: m.rename({"a": "b"}), "two symbols"),
        ('@"\\01a" = global i8 0\n@a = global i8 1\n', Module.drop_mangling_escapes, "two symbols"),
        ("%T = type { i8 }\n%T = type { i16 }\n", str, "defined twice"),
        ("a new kind of line\n", str, "does not understand"),
        ("@a = global [2 x i8\n", lambda m: m.symbols["a"].value_type, "does not understand"),
        ("declare i32 @__nvvm_reflect(ptr)\n@p = global ptr @__nvvm_reflect\n", questions.queries_to_loads, "other than by calling"),
    ],
)  # fmt: skip
def test_collisions_and_what_is_not_understood_are_errors(text, edit, said):
    with pytest.raises(InputError, match=said):
        edit(Module.parse(text))


@given(
    st.sampled_from(["add", "and", "or"]),
    st.sampled_from(["eq", "ne", "slt", "sge", "ult", "ugt"]),
    *[st.integers(-20000, 20000)] * 2,
    st.integers(0, 13000),
)
def test_a_comparison_sees_what_llvm_would_fold(operation, comparison, first, second, value):
    text = f"""@c = external constant i32
define i1 @f() {{
  %a = load i32, ptr @c
  %b = {operation} i32 %a, {first}
  %r = icmp {comparison} i32 %b, {second}
  ret i1 %r
}}"""
    module = Module.parse(printed(text))
    ((probe,),) = questions.comparisons(module, ["c"]).values()
    questions.answer(module, {"c": value})
    folded, passes = llvm.parse_assembly(str(module)), llvm.create_new_module_pass_manager()
    passes.add_ipsccp_pass()
    machine = llvm.Target.from_triple("amdgcn-amd-amdhsa").create_target_machine()
    passes.run(folded, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
    assert f"ret i1 {str(bool(questions.observe(probe, value))).lower()}" in str(folded)


@pytest.mark.parametrize(
    ("attributes", "flushes"),
    [
        ("nounwind", None),
        ('"denormal-fp-math"="dynamic,dynamic"', None),
        (
            '"denormal-fp-math"="preserve-sign,preserve-sign" "denormal-fp-math-f32"="ieee,ieee"',
            False,
        ),
        ("denormal_fpenv(dynamic)", None),
        ("denormal_fpenv(float: preservesign)", True),
        ("denormal_fpenv(preservesign|ieee, float: ieee)", False),
    ],
)
def test_denormal_modes_in_both_spellings(attributes, flushes):
    parsed = parse_attributes(attributes)
    assert denormals.flushes(parsed) == flushes and print_attributes(parsed) == attributes
    for major in (22, 23):
        denormals.settle(settled := dict(parsed), True, major)
        assert denormals.flushes(settled) == (flushes is not False)
