"""The operations that need no library, because a few exact instructions make them."""

from collections.abc import Callable, Sequence

from devlibs.llvm.function_writer import FLOAT_SUFFIXES, FunctionWriter, TypedValue

Expansion = Callable[[FunctionWriter, str, Sequence[TypedValue]], list[TypedValue]]

_TWO_TO_THE = {64: "0x43F0000000000000", -64: "0x3BF0000000000000"}
_TWO_TO_THE |= {127: "0x47E0000000000000", 128: "0x47F0000000000000"}


def _constant(to: FunctionWriter, kind: str, spelled: str) -> TypedValue:
    """Only a double can be spelled in one way for every type."""
    return to.resized(TypedValue("double", spelled), kind)


def _modf(to: FunctionWriter, kind: str, arguments: Sequence[TypedValue]) -> list[TypedValue]:
    (x,) = arguments
    whole = to.intrinsic("trunc.{}", kind, x)
    is_whole = to.binary("fcmp oeq", x, whole)  # Infinity too, where the difference is NaN.
    fraction = to.select(is_whole, TypedValue(kind, "zeroinitializer"), to.binary("fsub", x, whole))
    return [to.intrinsic("copysign.{}", kind, fraction, x), whole]


def _frexp(to: FunctionWriter, kind: str, arguments: Sequence[TypedValue]) -> list[TypedValue]:
    both = to.intrinsic("frexp.{}.i32", f"{{ {kind}, i32 }}", *arguments)
    return [to.emit(part, f"extractvalue {both}, {n}") for n, part in enumerate((kind, "i32"))]


def _ldexp(to: FunctionWriter, kind: str, arguments: Sequence[TypedValue]) -> list[TypedValue]:
    x, exponent = arguments
    if exponent.type == "i64":
        for bound, limit in (("smin", 2**16), ("smax", -(2**16))):
            exponent = to.intrinsic(f"{bound}.{{}}", "i64", exponent, TypedValue("i64", str(limit)))
    return [to.intrinsic("ldexp.{}.{}", kind, x, to.resized(exponent, "i32"))]


def _fdim(to: FunctionWriter, kind: str, arguments: Sequence[TypedValue]) -> list[TypedValue]:
    difference = to.binary("fsub", *arguments)
    return [
        to.select(
            to.binary("fcmp ole", *arguments), TypedValue(kind, "zeroinitializer"), difference
        )
    ]


def _nan(to: FunctionWriter, kind: str, _: Sequence[TypedValue]) -> list[TypedValue]:
    return [_constant(to, kind, "0x7FF8000000000000")]


def _rounded_by(intrinsic: str) -> Expansion:
    return lambda to, kind, arguments: [
        to.cast("fptosi", to.intrinsic(f"{intrinsic}.{{}}", kind, *arguments), "i64")
    ]


def _powi(to: FunctionWriter, kind: str, arguments: Sequence[TypedValue]) -> list[TypedValue]:
    """Repeated squaring, which is all that the intrinsic promises."""
    x, exponent = arguments
    count = to.intrinsic("abs.{}", exponent.type, exponent, TypedValue("i1", "false"))
    one, n = _constant(to, kind, "1.0"), to.fresh()
    to.write(
        f"  br label %{n}.before",
        f"{n}.before:",
        f"  br label %{n}.loop",
        f"{n}.loop:",
        f"  %{n}.bits = phi {count.type} [ {count.name}, %{n}.before ], [ %{n}.rest, %{n}.loop ]",
        f"  %{n}.base = phi {kind} [ {x.name}, %{n}.before ], [ %{n}.square, %{n}.loop ]",
        f"  %{n}.sofar = phi {kind} [ {one.name}, %{n}.before ], [ %{n}.product, %{n}.loop ]",
        f"  %{n}.odd = trunc {count.type} %{n}.bits to i1",
        f"  %{n}.times = fmul {kind} %{n}.sofar, %{n}.base",
        f"  %{n}.product = select i1 %{n}.odd, {kind} %{n}.times, {kind} %{n}.sofar",
        f"  %{n}.square = fmul {kind} %{n}.base, %{n}.base",
        f"  %{n}.rest = lshr {count.type} %{n}.bits, 1",
        f"  %{n}.more = icmp ne {count.type} %{n}.rest, 0",
        f"  br i1 %{n}.more, label %{n}.loop, label %{n}.after",
        f"{n}.after:",
    )
    product = TypedValue(kind, f"%{n}.product")
    return [to.select(to.binary("icmp slt", exponent, 0), to.binary("fdiv", one, product), product)]


def _negated_if(to: FunctionWriter, condition: TypedValue, value: TypedValue) -> TypedValue:
    negation = f"fneg {value}" if value.type in FLOAT_SUFFIXES else f"sub i128 0, {value.name}"
    return to.select(condition, to.emit(value.type, negation), value)


def _to_i128(to: FunctionWriter, _: str, arguments: Sequence[TypedValue]) -> list[TypedValue]:
    x = to.resized(arguments[0], "double")
    size = to.intrinsic("fabs.{}", "double", x)
    high = to.intrinsic("trunc.{}", "double", to.binary("fmul", size, _TWO_TO_THE[-64]))
    low = to.binary("fsub", size, to.binary("fmul", high, _TWO_TO_THE[64]))
    upper, lower = (to.cast("zext", to.cast("fptoui", v, "i64"), "i128") for v in (high, low))
    joined = to.binary("or", to.binary("shl", upper, 64), lower)
    return [_negated_if(to, to.binary("fcmp olt", x, "0.0"), joined)]


def _saturated(least: int, most: int) -> Expansion:
    def expand(to: FunctionWriter, kind: str, arguments: Sequence[TypedValue]) -> list[TypedValue]:
        x = to.resized(arguments[0], "double")
        (result,) = _to_i128(to, kind, [x])
        limit = _TWO_TO_THE[most.bit_length()]
        for comparison, bound, value in (
            ("oge", limit, most),
            ("ole", f"0xC{limit[3:]}" if least else "0.0", least),
            ("uno", "0.0", 0),
        ):
            is_past = to.binary(f"fcmp {comparison}", x, bound)
            result = to.select(is_past, TypedValue("i128", str(value)), result)
        return [result]

    return expand


def _from_unsigned(
    to: FunctionWriter, kind: str, arguments: Sequence[TypedValue]
) -> list[TypedValue]:
    """Keep the top 64 bits, with a sticky bit for the rest, so that it is rounded only once."""
    (n,) = arguments
    high = to.cast("trunc", to.binary("lshr", n, 64), "i64")
    zeros = to.intrinsic("ctlz.{}", "i64", high, TypedValue("i1", "false"))
    shift = to.binary("sub", TypedValue("i64", "64"), zeros)
    top = to.binary("lshr", n, wide_shift := to.cast("zext", shift, "i128"))
    sticky = to.cast("zext", to.binary("icmp ne", to.binary("shl", top, wide_shift), n), "i64")
    rounded = to.cast("uitofp", to.binary("or", to.cast("trunc", top, "i64"), sticky), kind)
    scale = to.cast("bitcast", to.binary("shl", to.binary("add", shift, 1023), 52), "double")
    return [to.binary("fmul", rounded, to.resized(scale, kind))]


def _from_signed(
    to: FunctionWriter, kind: str, arguments: Sequence[TypedValue]
) -> list[TypedValue]:
    is_negative = to.binary("icmp slt", arguments[0], 0)
    (size,) = _from_unsigned(to, kind, [_negated_if(to, is_negative, arguments[0])])
    return [_negated_if(to, is_negative, size)]


EXPANSIONS: dict[str, Expansion] = {
    "fdim": _fdim,
    "frexp": _frexp,
    "modf": _modf,
    "nan": _nan,
    "powi": _powi,
    **dict.fromkeys(("ldexp", "scalbln", "scalbn"), _ldexp),
    **dict.fromkeys(("lrint", "llrint"), _rounded_by("rint")),
    **dict.fromkeys(("lround", "llround"), _rounded_by("round")),
    **dict.fromkeys(("fptosi", "fptoui"), _to_i128),
    "fptosi.sat": _saturated(-(2**127), 2**127 - 1),
    "fptoui.sat": _saturated(0, 2**128 - 1),
    "sitofp": _from_signed,
    "uitofp": _from_unsigned,
}
