"""Debian packages: an `ar` archive of a version, the control files and the data."""

import email.utils
import gzip
import hashlib
import posixpath
import re
import textwrap

from devlibs.packaging import places, tarball
from devlibs.packaging.bundles import Bundle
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


def make(bundle: Bundle) -> tuple[str, bytes]:
    label, name = bundle.label, bundle.name
    files = bundle.files_under(posixpath.normpath(f"./{label.prefix}/{label.libdir}"))
    changelog = "changelog.Debian.gz" if "-" in label.version else "changelog.gz"
    files[f"usr/share/doc/{name}/{changelog}"] = File.of(_changelog(bundle))
    files[f"usr/share/doc/{name}/copyright"] = File.of(_copyright(bundle))
    files[f"usr/share/lintian/overrides/{name}"] = File.of(_OVERRIDES.format(name=name).encode())
    sums, kibibytes = {}, 0
    for sha, file in {file.digest: file for file in files.values()}.items():
        sums[sha] = hashlib.md5(data := file.read(), usedforsecurity=False).hexdigest()
        kibibytes += -(-len(data) // 1024)
    control = {
        "control": _control(bundle, kibibytes),
        "md5sums": "".join(f"{sums[files[path].digest]}  {path}\n" for path in sorted(files)),
    }
    members = {
        "debian-binary": b"2.0\n",
        "control.tar.xz": tarball.packed(
            {n: File.of(t.encode()) for n, t in control.items()}, "./"
        ),
        "data.tar.xz": tarball.packed(files, "./"),
    }
    archive = b"!<arch>\n"
    for member, data in members.items():
        header = f"{member:<16}{places.timestamp():<12}{0:<6}{0:<6}{100644:<8}{len(data):<10}`\n"
        archive += header.encode() + data + b"\n" * (len(data) % 2)
    return f"{name}_{label.version}_all.deb", archive


def _control(bundle: Bundle, kibibytes: int) -> str:
    label, typical = bundle.label, bundle.tree.typical

    def virtual(name: str) -> str:
        """A set's packages may be given any name, so sets need each other by this one."""
        return f"devlibs-set-{name.replace('_', '-')}-llvm{typical.llvm}"

    needs = (need for library in typical.libraries for need in library.needs if "/" in need)
    sets = ", ".join(sorted({virtual(need.partition("/")[0]) for need in needs}))
    lines = textwrap.wrap(" ".join(bundle.description), 78, break_on_hyphens=False)
    fields = {
        "Package": bundle.name,
        "Version": label.version,
        "Architecture": "all",
        "Multi-Arch": "foreign",
        "Maintainer": label.maintainer,
        "Installed-Size": kibibytes,
        "Depends": f"{bundle.common_name} (= {label.version})" if bundle.is_family else sets,
        "Provides": not bundle.is_family and virtual(typical.set),
        # The whole and its parts hold the same files.
        "Conflicts": bundle.share and bundle.whole_name,
        "Section": "libdevel",
        "Priority": "optional",
        "Description": "\n ".join([bundle.summary, *lines]),
    }
    return "".join(f"{name}: {value}\n" for name, value in fields.items() if value)


def _changelog(bundle: Bundle) -> bytes:
    label, date = bundle.label, email.utils.formatdate(places.timestamp()).replace("-0000", "+0000")
    text = (
        f"{bundle.name} ({label.version}) unstable; urgency=medium\n\n"
        f"  * Version {label.version} of the set {bundle.tree.typical.set}.\n\n"
        f" -- {label.maintainer}  {date}\n"
    )
    return gzip.compress(text.encode(), mtime=0)


def _copyright(bundle: Bundle) -> bytes:
    names: dict[bytes, list[str]] = {}
    for name, file in bundle.licenses.items():
        names.setdefault(file.read(), []).append(name)
    texts = []
    for text, each in names.items():
        if common := [n for title, n in _COMMON_LICENSES.items() if re.search(title, text)]:
            paths = ", ".join(f"/usr/share/common-licenses/{name}" for name in common)
            text = f"See {paths}, and these files in {bundle.tree.root}/licenses.\n".encode()
        texts.append(f"{', '.join(each)}:\n\n".encode() + text)
    return b"\n".join(texts) or b"The libraries in this package came with no licence file.\n"
