"""The lexical pieces of printed IR: names, strings, types and attribute lists."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

# LLVM escapes quotes and line breaks inside strings, so neither needs further care.
STRING = r'"[^"]*"'
NAME = rf"(?:[-\w$.]+|{STRING})"
_BRACKET = re.compile(rf"{STRING}|[][(){{}}<>,]")
_SIMPLE_TYPE = (
    r"(?:void|i\d+|half|bfloat|float|double|fp128|x86_fp80|ppc_fp128|token|metadata|label"
    rf"|ptr(?: addrspace\(\d+\))?)(?![\w.])|%{NAME}|\.\.\."
)
_TYPE_START = re.compile(rf"({_SIMPLE_TYPE})|target(?=\()|(?=[<{{\[])")
_WORD = rf"{STRING}(?:={STRING})?|[\w=]+(?:\([^)]*\))?"
_WORDS_BEFORE_TYPE = re.compile(rf"(?:(?!{_SIMPLE_TYPE}|target\()(?:{_WORD}) )*")

# String attributes map their key to their value; the others map their whole spelling to None.
Attributes = dict[str, str | None]


def unquote(spelled: str) -> str:
    """Turn a name as printed, without its sigil, into the symbol's name."""
    if not spelled.startswith('"'):
        return spelled
    escaped = spelled[1:-1].encode()
    raw = re.sub(
        rb"\\(\\|..)", lambda m: m[1] if m[1] == b"\\" else bytes([int(m[1], 16)]), escaped
    )
    return raw.decode(errors="surrogateescape")


def quote(name: str) -> str:
    if re.fullmatch(r"[-a-zA-Z$._][-\w$.]*|\d+", name, re.ASCII):
        return name
    raw = name.encode(errors="surrogateescape")
    return '"' + re.sub(rb"[^ !#-\[\]-~]", lambda m: b"\\%02X" % m[0][0], raw).decode() + '"'


def _outer_marks(text: str, start: int) -> Iterator[re.Match[str]]:
    """Yield the commas directly inside the bracket at `start`, then its closing bracket."""
    depth = 0
    for mark in _BRACKET.finditer(text, start):
        depth += (mark[0] in "([{<") - (mark[0] in ")]}>")
        if depth == 0:
            yield mark
            return
        if depth == 1 and mark[0] == ",":
            yield mark


def bracketed(text: str, start: int) -> tuple[list[str], int]:
    """Return the comma-separated items of the bracket at `start`, and where it ends."""
    items = []
    end = start + 1
    for mark in _outer_marks(text, start):
        items.append(text[end : mark.start()].strip())
        end = mark.end()
    return [item for item in items if item], end


def type_at(text: str, start: int = 0) -> str:
    found = _TYPE_START.match(text, start)
    assert found, text[start : start + 80]
    return found[1] or text[start : bracketed(text, found.end())[1]]


def split_at_type(text: str) -> tuple[list[str], str]:
    """Split `fastcc noundef i32 ...` into its leading words, and the rest from the type on."""
    words = _WORDS_BEFORE_TYPE.match(text)
    assert words
    return words[0].split(), text[words.end() :]


def replace_names(text: str, sigil: str, rename: Callable[[str], str]) -> str:
    """Rename each name with this sigil, leaving strings alone."""

    def replace(found: re.Match[str]) -> str:
        return sigil + quote(rename(unquote(found[1]))) if found[1] else found[0]

    return re.sub(rf"{STRING}|{re.escape(sigil)}({NAME})", replace, text)


@lru_cache(4096)
def _attribute_items(text: str) -> tuple[tuple[str, str | None], ...]:
    items = re.findall(r'"([^"]*)"(?:="([^"]*)")?|([\w=]+(?:\((?:[^()]|\([^()]*\))*\))?)', text)
    return tuple((word, None) if word else (key, value) for key, value, word in items)


def parse_attributes(text: str) -> Attributes:
    return dict(_attribute_items(text))


def print_attributes(attributes: Attributes) -> str:
    return " ".join(
        key if value is None else f'"{key}"="{value}"' if value else f'"{key}"'
        for key, value in attributes.items()
    )
