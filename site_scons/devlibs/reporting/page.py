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
from devlibs.reporting.survey import Edition, Holding, Surveyed
from devlibs.store.measurements import Measurement

_UNMEASURED = (None,) * len(Measurement._fields)


class _Store:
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


def html(surveyed: Sequence[Surveyed]) -> bytes:
    script = _shipped("page.js")
    fields = {
        "style": _shipped("page.css"),
        "script": script,
        "script_digest": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "data": base64.b64encode(gzip.compress(_data(surveyed), 6, mtime=0)).decode(),
    }
    return Template(_shipped("page.html")).substitute(fields).encode()


def _shipped(name: str) -> str:
    return (resources.files(__package__) / name).read_text("utf-8")


def _data(surveyed: Sequence[Surveyed]) -> bytes:
    """The length of some JSON, that JSON, then the numbers."""
    functions, store = survey.functions(surveyed), _Store()
    by_edition: dict[Edition, dict[str, int]] = {}

    def columns(variant: Surveyed, holding: Holding) -> dict[str, int]:
        names, edition = functions[holding.library.name], holding.edition
        if edition not in by_edition:
            by_edition[edition] = {
                "signature": store.text_column(map(edition.exports.get, names)),
                "reason": store.text_column(map(edition.left_out.get, names)),
                "member_bytes": store.column(map(edition.member_sizes().get, names)),
            }
        if not (measured := variant.measured(holding)):
            return by_edition[edition]
        costs = zip(*(measured.get(name, _UNMEASURED) for name in names), strict=True)
        return by_edition[edition] | dict(
            zip(Measurement._fields, map(store.column, costs), strict=False)
        )

    variants = [
        {
            "label": variant.label,
            "libraries": {
                holding.library.name: {
                    "exports": len(holding.edition.exports),
                    "left_out": len(holding.edition.left_out),
                    "archive_bytes": holding.archive_bytes,
                    "bitcode_bytes": holding.bitcode_bytes,
                    "columns": columns(variant, holding),
                }
                for holding in variant.holdings
            },
        }
        for variant in surveyed
    ]
    described = {"functions": functions, "variants": variants, "texts": list(store.texts)}
    text = json.dumps(described, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)  # The numbers are read in place, and must be aligned.
    return struct.pack("<I", len(text)) + text + store.numbers
