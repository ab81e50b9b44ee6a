"""The lexical pieces of printed IR: names, strings, types and attribute lists.

Every pattern that looks for syntax steps over strings, which may hold anything.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from devlibs.errors import InputError

# LLVM escapes quotes and line breaks inside strings, so neither needs further care.
STRING = r'"[^"\n]*"'
NAME = rf"(?:[-\w$.]++|{STRING})"
UP_TO_A_GLOBAL = rf'(?:[^@"\n]++|{STRING})*+'
# `@0` has no name, and is not `@"0"`. No name holds a null, so one sets the number apart.
_UNNAMED = "\0"
_BARE = re.compile(r"[-a-zA-Z._][-\w.]*", re.ASCII)
_TOKEN = re.compile(rf"[%@!#$]{NAME}|c?{STRING}|[-+\w.]+|;.*|\S")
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


def not_understood(text: str) -> InputError:
    line = text.partition("\n")[0]
    return InputError(f"devlibs does not understand this IR: {line[:120]}")


def tokens(line: str) -> list[str]:
    """Split a line into names with their sigils, strings, words and marks, less its comment."""
    found = _TOKEN.findall(line)
    return found[:-1] if found and found[-1][0] == ";" else found


def string_bytes(spelled: str) -> bytes:
    """Read `"a\\0A"` or `c"a\\0A"`."""
    escaped = spelled.removeprefix("c")[1:-1].encode()
    return re.sub(
        rb"\\(\\|..)", lambda m: m[1] if m[1] == b"\\" else bytes([int(m[1], 16)]), escaped
    )


def string(text: str) -> str:
    def escape(found: re.Match[bytes]) -> bytes:
        return b"\\\\" if found[0] == b"\\" else b"\\%02X" % found[0][0]

    raw = text.encode(errors="surrogateescape")
    return '"' + re.sub(rb"[^ !#-\[\]-~]", escape, raw).decode() + '"'


def unquote(spelled: str) -> str:
    """Turn a name as printed, without its sigil, into the name itself."""
    if spelled.startswith('"'):
        return string_bytes(spelled).decode(errors="surrogateescape")
    return _UNNAMED + spelled if spelled.isdigit() else spelled


def quote(name: str) -> str:
    """Spell a name exactly as LLVM prints it."""
    if _BARE.fullmatch(name):
        return name
    return name[1:] if is_unnamed(name) else string(name)


def is_unnamed(name: str) -> bool:
    return name.startswith(_UNNAMED)


def identifier(name: str) -> str:
    """The nearest name that C and PTX allow. Two names may have the same."""
    return re.sub(r"\W", "_", name.removeprefix(_UNNAMED), flags=re.ASCII)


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
    raise not_understood(text[start:])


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
    if not found:
        raise not_understood(text[start:])
    return found[1] or text[start : bracketed(text, found.end())[1]]


def split_at_type(text: str) -> tuple[list[str], str]:
    """Split `fastcc noundef i32 ...` into its leading words, and the rest from the type on."""
    words = _WORDS_BEFORE_TYPE.match(text)
    assert words
    return re.findall(_WORD, words[0]), text[words.end() :]


def replace_names(text: str, sigil: str, rename: Callable[[str], str]) -> str:
    """Rename each name with this sigil. With `%`, that includes the labels that open blocks."""

    def replace(found: re.Match[str]) -> str:
        if found["name"]:
            return sigil + quote(rename(unquote(found["name"])))
        return quote(rename(unquote(found[0]))) if found.lastgroup else found[0]

    label = rf"^(?P<label>{NAME})(?=:)|" if sigil == "%" else ""
    return re.sub(rf"{label}{STRING}|{re.escape(sigil)}(?P<name>{NAME})", replace, text, flags=re.M)


_ATTRIBUTE = re.compile(r'"([^"]*)"(?:="([^"]*)")?|([\w=]+(?:\((?:[^()]|\([^()]*\))*\))?)')


@lru_cache(4096)
def _attributes(text: str) -> Attributes:
    items = _ATTRIBUTE.findall(text)
    attributes = {word or key: None if word else value for key, value, word in items}
    if len(attributes) < len(items) or _ATTRIBUTE.sub("", text).strip():
        raise not_understood(text)
    return attributes


def parse_attributes(text: str) -> Attributes:
    return dict(_attributes(text))


def print_attributes(attributes: Attributes) -> str:
    return " ".join(
        key if value is None else f'"{key}"="{value}"' if value else f'"{key}"'
        for key, value in attributes.items()
    )
