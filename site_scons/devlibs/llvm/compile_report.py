"""What `clang -cc1` says of each file that it compiles: what it read, and where it looked."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from devlibs.llvm import commands

_RULE = "devlibs-read"
# A file would be overwritten for each input of a batch, so the make rule goes to standard error.
# clang removes its rule after some errors, which this spelling of that stream survives.
ARGUMENTS = ("-v", "-dependency-file", "/dev/fd/2", "-MT", _RULE, "-sys-header-deps")
_SEARCH_LIST = re.compile(
    r'(?:^ignoring .*\n|^  as it is .*\n)*^#include "\.\.\." search starts here:\n'
    r"(?:.*\n)*?End of search list\.\n",
    re.M,
)
_FOLDER = re.compile(r'^ignoring \w+ directory "(.*)"$|^ (?! as it is)(.*)$', re.M)
_READ = re.compile(rf"^{_RULE}:((?:.*\\\n)*.*)\n", re.M)
_TALLY = re.compile(r"^\d+ (warning|error).* generated.*\n?", re.M)
_ERROR = re.compile(r"^(?:\S.*: )?(?:fatal )?error: ", re.M)
_MOST_LINES = 60


class CompileReport(NamedTuple):
    diagnostics: str
    read: list[str]  # as clang spelled them: a folder that it searched, then the included name
    searched: list[str]

    def since(self, source: str) -> list[str]:
        """What it read from the source on. A precompiled header's own inputs stand before that."""
        spelled = source.removeprefix("./")
        return self.read[self.read.index(spelled) :] if spelled in self.read else self.read


def reports(stderr: bytes) -> Iterator[CompileReport]:
    """One for each file that clang started on."""
    said = os.fsdecode(stderr)
    lists = list(_SEARCH_LIST.finditer(said))
    for found, following in zip(lists, [*lists[1:], None], strict=False):
        text = said[found.end() : following.start() if following else None]
        # Each file of a batch repeats the rules of those before it after its own.
        rule = "".join(_READ.findall(text)[:1])
        folders = [ignored or listed for ignored, listed in _FOLDER.findall(found[0])]
        rest = commands.message_in(os.fsencode(_TALLY.sub("", _READ.sub("", text))))
        yield CompileReport(rest, _prerequisites(rule), folders)


def has_errors(diagnostics: str) -> bool:
    return bool(_ERROR.search(diagnostics))


def shortened(diagnostics: str) -> str:
    lines = [line for line in diagnostics.splitlines() if "valid target CPU values" not in line]
    lines = [line for line in lines if not line.startswith("clang -cc1 version")]
    rest = len(lines) - _MOST_LINES
    return "\n".join(lines[:_MOST_LINES] + ([f"... and {rest:,} more lines"] if rest > 0 else []))


def _prerequisites(rule: str) -> list[str]:
    words = re.findall(r"(?:\\[ #]|[^ \n])+", rule.replace("\\\n", " "))
    return [re.sub(r"\\([ #])|\$(\$)", r"\1\2", word) for word in words]
