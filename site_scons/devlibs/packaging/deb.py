"""Debian packages: an `ar` archive of a version, the control files and the data."""

import email.utils
import gzip
import hashlib
import posixpath
import re
import textwrap

from devlibs.llvm import archive
from devlibs.packaging import places, tarball
from devlibs.packaging.contents import PackageContents
from devlibs.store.storage import File

_OVERRIDES = """\
# The archives hold LLVM bitcode for GPUs, which is not ELF and is the same on every host.
{name}: no-code-sections [*]
{name}: arch-independent-package-contains-binary-or-object [*]
{name}: pkg-config-unavailable-for-cross-compilation [*]
# Variants share equal files, and each must stay a folder that can be copied out whole.
{name}: package-contains-hardlink *
"""
# The licences that Debian keeps in one place, by their titles.
_COMMON_LICENSES = {
    rb"Apache License\s+Version 2\.0, January 2004": "Apache-2.0",
    rb"GNU GENERAL PUBLIC LICENSE\s+Version 2,": "GPL-2",
    rb"GNU GENERAL PUBLIC LICENSE\s+Version 3,": "GPL-3",
    rb"GNU LESSER GENERAL PUBLIC LICENSE\s+Version 2\.1,": "LGPL-2.1",
    rb"GNU LESSER GENERAL PUBLIC LICENSE\s+Version 3,": "LGPL-3",
}


def make(contents: PackageContents) -> tuple[str, bytes]:
    metadata, name = contents.metadata, contents.name
    files = contents.files_under(posixpath.normpath(f"./{metadata.prefix}/{metadata.libdir}"))
    changelog = "changelog.Debian.gz" if "-" in metadata.version else "changelog.gz"
    files[f"usr/share/doc/{name}/{changelog}"] = File.of(_changelog(contents))
    files[f"usr/share/doc/{name}/copyright"] = File.of(_copyright(contents))
    files[f"usr/share/lintian/overrides/{name}"] = File.of(_OVERRIDES.format(name=name).encode())
    sums, kibibytes = {}, 0
    for sha, file in {file.digest: file for file in files.values()}.items():
        sums[sha] = hashlib.md5(data := file.read(), usedforsecurity=False).hexdigest()
        kibibytes += -(-len(data) // 1024)
    control = {
        "control": _control(contents, kibibytes),
        "md5sums": "".join(f"{sums[files[path].digest]}  {path}\n" for path in sorted(files)),
    }
    members = {
        "debian-binary": b"2.0\n",
        "control.tar.xz": tarball.packed(
            {n: File.of(t.encode()) for n, t in control.items()}, "./"
        ),
        "data.tar.xz": tarball.packed(files, "./"),
    }
    encoded = (
        archive.encoded_member(*each, places.timestamp(), 100644) for each in members.items()
    )
    return f"{name}_{metadata.version}_all.deb", b"".join([archive.MAGIC, *encoded])


def _control(contents: PackageContents, kibibytes: int) -> str:
    metadata, typical = contents.metadata, contents.tree.typical

    def virtual(name: str) -> str:
        """A set's packages may be given any name, so sets need each other by this one."""
        return f"devlibs-set-{name.replace('_', '-')}-llvm{typical.llvm}"

    needs = (need for library in typical.libraries for need in library.needs if "/" in need)
    sets = ", ".join(sorted({virtual(need.partition("/")[0]) for need in needs}))
    lines = textwrap.wrap(" ".join(contents.description), 78, break_on_hyphens=False)
    fields = {
        "Package": contents.name,
        "Version": metadata.version,
        "Architecture": "all",
        "Multi-Arch": "foreign",
        "Maintainer": metadata.maintainer,
        "Installed-Size": kibibytes,
        "Depends": f"{contents.common_name} (= {metadata.version})" if contents.is_family else sets,
        "Provides": not contents.is_family and virtual(typical.set),
        # The whole and its parts hold the same files.
        "Conflicts": contents.share and contents.whole_name,
        "Section": "libdevel",
        "Priority": "optional",
        "Description": "\n ".join([contents.summary, *lines]),
    }
    return "".join(f"{name}: {value}\n" for name, value in fields.items() if value)


def _changelog(contents: PackageContents) -> bytes:
    metadata = contents.metadata
    date = email.utils.formatdate(places.timestamp()).replace("-0000", "+0000")
    text = (
        f"{contents.name} ({metadata.version}) unstable; urgency=medium\n\n"
        f"  * Version {metadata.version} of the set {contents.tree.typical.set}.\n\n"
        f" -- {metadata.maintainer}  {date}\n"
    )
    return gzip.compress(text.encode(), mtime=0)


def _copyright(contents: PackageContents) -> bytes:
    names: dict[bytes, list[str]] = {}
    for name, file in contents.licenses.items():
        names.setdefault(file.read(), []).append(name)
    texts = []
    for text, each in names.items():
        if common := [n for title, n in _COMMON_LICENSES.items() if re.search(title, text)]:
            paths = ", ".join(f"/usr/share/common-licenses/{name}" for name in common)
            text = f"See {paths}, and these files in {contents.tree.root}/licenses.\n".encode()
        texts.append(f"{', '.join(each)}:\n\n".encode() + text)
    return b"\n".join(texts) or b"The libraries in this package came with no licence file.\n"
