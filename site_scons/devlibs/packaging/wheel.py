"""Data wheels, which devlibs finds on Python's search path. A wheel can hold no links."""

import base64
import csv
import io
import stat
import time
import zipfile

from packaging.version import InvalidVersion, Version

from devlibs.errors import ConfigError
from devlibs.packaging import places
from devlibs.packaging.contents import PackageContents
from devlibs.store.search import DATA_PACKAGE
from devlibs.store.storage import FILE_MODE, File

_WHEEL = b"Wheel-Version: 1.0\nGenerator: devlibs\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def make(contents: PackageContents) -> tuple[str, bytes]:
    try:
        version = Version(contents.metadata.version)
    except InvalidVersion:
        raise ConfigError(
            f"{contents.metadata.version} cannot be a wheel's version; use one like 6.4.3.post1"
        ) from None
    # A prefix for each name, since pip lets one wheel overwrite another's files.
    files = contents.files_under(f"{DATA_PACKAGE}/{contents.metadata.name}/lib")
    stem = f"{contents.name.replace('-', '_')}-{version}"
    described = {f"licenses/{name}": file for name, file in contents.licenses.items()}
    described |= {"METADATA": File.of(_metadata(contents, version)), "WHEEL": File.of(_WHEEL)}
    files |= {f"{stem}.dist-info/{name}": file for name, file in described.items()}
    rows, record = [], f"{stem}.dist-info/RECORD"
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as wheel:
        for name, file in files.items():
            _add(wheel, name, data := file.read())
            sha = base64.urlsafe_b64encode(bytes.fromhex(file.digest)).decode().rstrip("=")
            rows.append((name, f"sha256={sha}", str(len(data))))
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows([*rows, (record, "", "")])
        _add(wheel, record, text.getvalue().encode())
    return f"{stem}-py3-none-any.whl", buffer.getvalue()


def _add(wheel: zipfile.ZipFile, name: str, data: bytes) -> None:
    entry = zipfile.ZipInfo(name, time.gmtime(places.timestamp())[:6])
    entry.external_attr = (stat.S_IFREG | FILE_MODE) << 16
    wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)


def _metadata(contents: PackageContents, version: Version) -> bytes:
    lines = [
        "Metadata-Version: 2.4",
        f"Name: {contents.name}",
        f"Version: {version}",
        f"Summary: {contents.summary}",
        f"Maintainer: {contents.metadata.maintainer}",
        *(f"License-File: {name}" for name in contents.licenses),
        *([f"Requires-Dist: {contents.common_name}=={version}"] if contents.is_family else []),
        "",
        *contents.description,
    ]
    return "".join(f"{line}\n" for line in lines).encode()
