"""Telling which LLVM printed some IR text, which unlike bitcode need not say."""

import re

from devlibs.targets.llvm_versions import OLDEST_LLVM

_CLANG = re.compile(r'^!\d+ = !\{!"[^"]*(?:clang|LLVM) version (\d+)\.', re.M)
# Spellings that an older parser stops at, by the version that brought them.
_NEW_SYNTAX = {
    20: r"\bicmp samesign ",
    21: r"\bcaptures\(|\bdead_on_return\b|\berrnomem:",
    22: r"\bnocreateundeforpoison\b|\bptrtoaddr |\btarget_mem\d:",
    23: r'\bdenormal_fpenv\(|^target triple = "amdgpu|\bf0x[0-9A-F]',
}


def major_of_text(text: str) -> int:
    """The oldest LLVM that can have printed it."""
    named = [int(major) for major in _CLANG.findall(text)]
    implied = [major for major, new in _NEW_SYNTAX.items() if re.search(new, text, re.M)]
    return max([OLDEST_LLVM, *named, *implied])
