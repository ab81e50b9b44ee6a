"""Read the types, operands and constants within one line of IR, as LLVM prints it."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

from devlibs.llvm.ir.syntax import string_bytes, tokens
from devlibs.simulate.errors import SimulationError
from devlibs.simulate.reading import literals
from devlibs.simulate.reading.datatypes import (
    FLOATS,
    I64,
    VOID,
    Scalar,
    SequenceType,
    Struct,
    Type,
    Vector,
    encode,
    scalar_of,
)

# What undefined bytes hold. Zero would let many a wrong program pass.
JUNK_BYTE = 0xA5

_TYPE_START = re.compile(r"i\d+$|(ptr|half|bfloat|float|double|void|metadata|label)$|[%<\[{]")
_CASTS = {"addrspacecast", "bitcast", "inttoptr", "ptrtoaddr", "ptrtoint", "trunc"}
_CLOSERS = {"<": ">", "[": "]", "{": "}"}
_FOLDS = {"add": operator.add, "sub": operator.sub, "xor": operator.xor}
_VALUE_WORDS = {
    *("true", "false", "null", "undef", "poison", "zeroinitializer", "splat", "getelementptr"),
    *_CASTS,
    *_FOLDS,
}
_VALUE_START = re.compile(r'[-+\d%@!<\[{]|c"|f0x')
_PLAIN_NUMBER = re.compile(r"-?\d|f0x")


class Symbols(Protocol):
    """What a line may refer to outside itself."""

    def named_type(self, name: str) -> Type: ...
    def address_of(self, name: str) -> int: ...
    def pointer_type(self, address_space: int) -> Scalar: ...
    def integer_type(self, bits: int) -> Scalar: ...


@dataclass(frozen=True)
class Operand:
    """A named value, or a constant given as the bits of each of its leaves."""

    type: Type
    name: str | None = None
    constant: tuple[int, ...] | None = None
    undefined: bool = False
    type_attributes: dict[str, Type] = field(default_factory=dict)  # byval, byref

    @property
    def number(self) -> int:
        if self.constant is None:
            raise SimulationError(f"{self.name} has to be a constant")
        return self.constant[0]


class Reader:
    """A cursor over the tokens of one line."""

    def __init__(self, text: str, symbols: Symbols) -> None:
        self._tokens: list[str] = [*tokens(text), "", ""]  # Room to peek at the end.
        self._position = 0
        self._symbols = symbols

    def peek(self, ahead: int = 0) -> str:
        return self._tokens[self._position + ahead]

    def take(self) -> str:
        token = self._tokens[self._position]
        if not token:
            raise SimulationError("the simulator does not model this form of IR")
        self._position += 1
        return token

    def accept(self, token: str) -> bool:
        found = self._tokens[self._position] == token
        self._position += found
        return found

    def skip_past(self, token: str) -> None:
        while self.take() != token:
            pass

    def items(self, closer: str) -> Iterator[None]:
        """Yields before each item of a list that is separated by commas."""
        while not self.accept(closer):
            yield
            self.accept(",")

    def more(self) -> bool:
        """Steps over a comma, unless only metadata follows it."""
        return not self.peek(1).startswith("!") and self.accept(",")

    def keywords(self) -> list[str]:
        """The flags and attributes before a type."""
        words = []
        while not _TYPE_START.match(self.peek()):
            words.append(self.take())
            self.skip_parentheses()
        return words

    def skip_parentheses(self) -> None:
        if self.accept("("):
            while not self.accept(")"):
                self.take()
                self.skip_parentheses()

    def address_space(self) -> int:
        if not self.accept("addrspace"):
            return 0
        _, number, _ = self.take(), self.take(), self.take()
        return int(number)

    def type(self) -> Type:
        token = self.take()
        if token == "ptr":
            return self._symbols.pointer_type(self.address_space())
        if token in FLOATS:
            return FLOATS[token]
        if token in ("void", "metadata"):
            return VOID
        if token.startswith("%"):
            return self._symbols.named_type(token)
        if token == "{" or (token == "<" and self.accept("{")):
            fields = tuple(self.type() for _ in self.items("}"))
            return Struct(fields, packed=token == "<" and self.accept(">"))
        if token in "<[" and self.peek().isdigit():
            count, _, element, _ = int(self.take()), self.take(), self.type(), self.take()
            return (
                Vector(scalar_of(element), count) if token == "<" else SequenceType(element, count)
            )
        if token[0] == "i" and token[1:].isdigit():
            return self._symbols.integer_type(int(token[1:]))
        raise SimulationError(f"the simulator does not model the type {token}")

    def operand(self) -> Operand:
        """A type, any attributes, and a value."""
        type_ = self.type()
        type_attributes = {}
        while not (_VALUE_START.match(self.peek()) or self.peek() in _VALUE_WORDS):
            word = self.take()
            if word == "align":
                self.take()
            elif word in ("byval", "byref"):
                _, type_attributes[word], _ = self.take(), self.type(), self.take()
            else:
                self.skip_parentheses()
        if type_attributes:
            value = self.value(type_)
            return Operand(type_, value.name, value.constant, type_attributes=type_attributes)
        return self.value(type_)

    def operands(self) -> list[Operand]:
        found = [self.operand()]
        while self.more():
            found.append(self.operand())
        return found

    def value(self, type_: Type) -> Operand:
        if self.peek()[0] in "%!":
            return Operand(type_, self.take())
        undefined = self.peek() in ("undef", "poison")
        return Operand(type_, constant=self._constant(type_), undefined=undefined)

    def image(self, type_: Type) -> bytes:
        """A constant as it lies in memory. Tables are too large to take apart into leaves."""
        if self.peek() in ("zeroinitializer", "undef", "poison"):
            return bytes([0 if self.take() == "zeroinitializer" else JUNK_BYTE]) * type_.size
        if self.peek().startswith('c"'):
            return string_bytes(self.take())
        if isinstance(type_, Scalar | Vector):
            return encode(type_, self._constant(type_))
        if isinstance(type_, SequenceType):
            return self._array_image(type_.element, type_.count)
        image = bytearray(type_.size)
        for _, offset in zip(self._members(), type_.offsets, strict=False):
            member = self.image(self.type())
            image[offset : offset + len(member)] = member
        return bytes(image)

    def _array_image(self, element: Type, count: int) -> bytes:
        # After the bracket, each plain number is three tokens: its type, itself and a separator.
        end = self._position + 1 + 3 * count
        numbers = self._tokens[self._position + 2 : end : 3]
        if isinstance(element, Scalar) and count and all(map(_PLAIN_NUMBER.match, numbers)):
            self._position = end
            return b"".join(
                literals.number(n, element).to_bytes(element.size, "little") for n in numbers
            )
        return b"".join(self.image(self.type()) for _ in self._members())

    def _members(self) -> Iterator[None]:
        """Yields before each member of a constant array, vector or struct."""
        opener = self.take()
        packed = opener == "<" and self.accept("{")
        yield from self.items("}" if packed else _CLOSERS[opener])
        if packed:
            self.take()

    def _constant(self, type_: Type) -> tuple[int, ...]:
        if self.peek() in _CLOSERS:
            return tuple(bits for _ in self._members() for bits in self._constant(self.type()))
        token = self.take()
        if token in ("zeroinitializer", "null", "false"):
            return (0,) * len(type_.leaves)
        if token in ("undef", "poison"):
            return tuple(
                leaf.wrap(int.from_bytes([JUNK_BYTE] * leaf.size)) for _, leaf in type_.leaves
            )
        if token.startswith('c"'):
            return tuple(string_bytes(token))
        leaf = scalar_of(type_)
        return (leaf.wrap(self._scalar_constant(token, leaf)),) * len(type_.leaves)

    def _scalar_constant(self, token: str, type_: Scalar) -> int:
        if token == "true":
            return 1
        if token.startswith("@"):
            return self._symbols.address_of(token)
        if token in _VALUE_WORDS:
            return self._expression(token, type_)
        if not _VALUE_START.match(token):
            raise SimulationError(f"the simulator does not model the constant {token}")
        if token.endswith("nan") and self.accept("("):
            payload, _ = self.take(), self.take()
            return literals.not_finite(token, int(payload, 16), type_)
        return literals.number(token, type_)

    def _expression(self, opcode: str, type_: Scalar) -> int:
        while self.take() != "(":
            if self.accept("inrange"):
                self.skip_parentheses()
        if opcode == "getelementptr":
            indexed, _ = self.type(), self.take()
            base, *indices = (self.operand() for _ in self.items(")"))
            return base.number + split_offset(indexed, indices)[0]
        first = self.operand()
        if opcode in _FOLDS:
            fold: Callable[[int, int], int] = _FOLDS[opcode]
            _, second, _ = self.take(), self.operand(), self.take()
            return fold(first.number, second.number)
        if self.accept("to"):
            self.type()
        self.take()
        if opcode == "addrspacecast" and first.number == null_of(scalar_of(first.type)):
            return null_of(type_)
        return first.number


def null_of(pointer: Scalar) -> int:
    """What a generic null becomes: in the 32-bit spaces zero is a real address."""
    return pointer.wrap(-1) if pointer.bits == 32 else 0


def split_offset(indexed: Type, indices: list[Operand]) -> tuple[int, list[tuple[Operand, int]]]:
    """The constant part of a getelementptr's offset, and each other index with its stride."""
    fixed, scaled = 0, []
    current: Type = SequenceType(indexed, 0)
    for index in indices:
        if isinstance(current, Struct):
            fixed += current.offsets[index.number]
            current = current.fields[index.number]
        elif isinstance(current, SequenceType):
            current = current.element
            if index.constant is not None and isinstance(index.type, Scalar):
                fixed += index.type.signed(index.number) * current.size
            else:
                scaled.append((index, current.size))
    return I64.signed(I64.wrap(fixed)), scaled
