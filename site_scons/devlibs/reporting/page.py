"""The report as one HTML page.

The data is columns of numbers, one row per function of a library. Equal columns are stored once,
and all of it is compressed, so that no name from a build is ever read as markup.
"""

import base64
import gzip
import hashlib
import json
import struct
from collections.abc import Iterable, Sequence
from importlib import resources
from string import Template

from devlibs.reporting import survey
from devlibs.reporting.call_costs import CallCost, CallCosts
from devlibs.reporting.survey import BuiltVariant, SurveyedLibrary
from devlibs.store.manifest import Manifest

_SCRIPTS = ("data.js", "search.js", "panel.js", "matrix.js", "page.js")  # One module, in order.
_UNMEASURED = (None,) * len(CallCost._fields)


class _Columns:
    """In a column 0 means nothing, and any other number is one more than its value."""

    def __init__(self) -> None:
        self.texts: dict[str, int] = {}
        self.numbers = bytearray()
        self._starts: dict[bytes, int] = {}

    def column(self, values: Iterable[int | None]) -> int:
        """Return where the column starts among the numbers."""
        shifted = [0 if value is None else value + 1 for value in values]
        packed = struct.pack(f"<{len(shifted)}I", *shifted)
        if packed not in self._starts:
            self._starts[packed] = len(self.numbers) // 4
            self.numbers += packed
        return self._starts[packed]

    def text_column(self, values: Iterable[str | None]) -> int:
        texts = self.texts
        return self.column(None if v is None else texts.setdefault(v, len(texts)) for v in values)


def html(variants: Sequence[BuiltVariant], manifests: Sequence[Manifest]) -> bytes:
    """Callees may be in any of the manifests."""
    data = gzip.compress(_data(variants, manifests), 6, mtime=0)
    script = "\n".join(map(_shipped, _SCRIPTS))
    fields = {
        "style": _shipped("page.css"),
        "script": script,
        "script_digest": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "data": base64.b64encode(data).decode(),
    }
    return Template(_shipped("page.html")).substitute(fields).encode()


def _shipped(name: str) -> str:
    return (resources.files(__package__) / "page_files" / name).read_text("utf-8")


def _data(variants: Sequence[BuiltVariant], manifests: Sequence[Manifest]) -> bytes:
    """The length of some JSON, that JSON, then the numbers."""
    functions, stored = survey.functions(variants), _Columns()
    shared: dict[tuple[str, int], dict[str, int]] = {}

    def columns(built: SurveyedLibrary) -> dict[str, int]:
        names, contents = functions[built.label], built.contents
        # Equal contents list equal members, so those are the same size.
        if (key := (built.label, id(contents))) not in shared:
            shared[key] = {
                "signature": stored.text_column(map(contents.exports.get, names)),
                "reason": stored.text_column(map(contents.left_out.get, names)),
                "member_bytes": stored.column(map(built.member_sizes().get, names)),
            }
        if not (costs := CallCosts(built, manifests)).is_measured:
            return shared[key]
        figures = zip(*(costs.of(name) or _UNMEASURED for name in names), strict=True)
        return shared[key] | dict(zip(CallCost._fields, map(stored.column, figures), strict=False))

    # Sets that have a variant in common share its column.
    by_label: dict[str, dict[str, object]] = {}
    for variant in sorted(variants, key=lambda each: each.manifest.variant.order):
        for built in variant.libraries:
            by_label.setdefault(variant.label, {})[built.label] = {
                "exports": len(built.contents.exports),
                "left_out": len(built.contents.left_out),
                "archive_bytes": built.archive_bytes,
                "bitcode_bytes": built.bitcode_bytes,
                "columns": columns(built),
            }
    described = {
        "sets": survey.sets_of(variants),
        "llvms": sorted({variant.manifest.llvm for variant in variants}),
        "functions": list(functions.items()),
        "variants": [{"label": k, "libraries": list(held.items())} for k, held in by_label.items()],
        "texts": list(stored.texts),
    }
    text = json.dumps(described, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)  # The numbers are read in place, and must be aligned.
    return struct.pack("<I", len(text)) + text + stored.numbers
