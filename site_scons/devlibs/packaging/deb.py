"""Debian packages, packed by dpkg-deb."""

import posixpath
import shutil
import textwrap
from pathlib import Path

from devlibs.errors import ToolError
from devlibs.packaging import staging
from devlibs.packaging.bundles import Bundle
from devlibs.packaging.parts import File

_MIB = 2**20
# The window of each xz level.
_WINDOWS = {
    1: _MIB,
    2: 2 * _MIB,
    3: 4 * _MIB,
    6: 8 * _MIB,
    7: 16 * _MIB,
    8: 32 * _MIB,
    9: 64 * _MIB,
}


def make(bundle: Bundle, scratch: Path) -> Path:
    if not shutil.which("dpkg-deb"):
        raise ToolError("Debian packages need dpkg-deb, which is not on PATH; install dpkg")
    label = bundle.label
    files = bundle.files_under(posixpath.normpath(f"./{label.prefix}/{label.libdir}"))
    if bundle.licenses:
        files[f"usr/share/doc/{bundle.name}/copyright"] = File.of(_copyright(bundle))
    kibibytes = sum(-(-file.size // 1024) for file in files.values())
    files["DEBIAN/control"] = File.of(_control(bundle, kibibytes).encode())
    name = f"{bundle.name}_{label.version}_all.deb"
    options = ["--root-owner-group", "-Zxz", f"-z{_level(bundle)}"]
    staging.packed(
        files, scratch, ["dpkg-deb", *options, "--build", staging.STAGE, name], "dpkg-deb"
    )
    return scratch / name


def _level(bundle: Bundle) -> int:
    """The quickest level that still sees the last variant, of which each is nearly a copy."""
    variants = [part for part in bundle.parts if part.manifest]
    sizes = [sum(file.size for file in part.files.values()) for part in variants]
    reach = max(sizes) * 1.1 if len(sizes) > 1 else 0
    return next((level for level, window in _WINDOWS.items() if window >= reach), 9)


def _control(bundle: Bundle, kibibytes: int) -> str:
    label = bundle.label
    lines = textwrap.wrap(" ".join(bundle.description), 78, break_on_hyphens=False)
    fields = {
        "Package": bundle.name,
        "Version": label.version,
        "Architecture": "all",
        "Multi-Arch": "foreign",
        "Maintainer": label.maintainer,
        "Installed-Size": kibibytes,
        "Depends": bundle.is_family and f"{bundle.common_name} (= {label.version})",
        # The whole and its parts hold the same files.
        "Conflicts": bundle.share and bundle.whole_name,
        "Section": "libdevel",
        "Priority": "optional",
        "Description": "\n ".join([bundle.summary, *lines]),
    }
    return "".join(f"{name}: {value}\n" for name, value in fields.items() if value)


def _copyright(bundle: Bundle) -> bytes:
    names: dict[bytes, list[str]] = {}
    for name, file in bundle.licenses.items():
        names.setdefault(file.read(), []).append(name)
    return b"\n".join(f"{', '.join(each)}:\n\n".encode() + text for text, each in names.items())
