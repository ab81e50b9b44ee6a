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
from devlibs.packaging.bundles import Bundle
from devlibs.store.search import DATA_PACKAGE
from devlibs.store.storage import FILE_MODE, File

_WHEEL = b"Wheel-Version: 1.0\nGenerator: devlibs\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def make(bundle: Bundle) -> tuple[str, bytes]:
    try:
        version = Version(bundle.label.version)
    except InvalidVersion:
        raise ConfigError(
            f"{bundle.label.version} cannot be a wheel's version; use one like 6.4.3.post1"
        ) from None
    # A prefix for each name, since pip lets one wheel overwrite another's files.
    files = bundle.files_under(f"{DATA_PACKAGE}/{bundle.label.name}/lib")
    stem = f"{bundle.name.replace('-', '_')}-{version}"
    described = {f"licenses/{name}": file for name, file in bundle.licenses.items()}
    described |= {"METADATA": File.of(_metadata(bundle, version)), "WHEEL": File.of(_WHEEL)}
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


def _metadata(bundle: Bundle, version: Version) -> bytes:
    lines = [
        "Metadata-Version: 2.4",
        f"Name: {bundle.name}",
        f"Version: {version}",
        f"Summary: {bundle.summary}",
        f"Maintainer: {bundle.label.maintainer}",
        *(f"License-File: {name}" for name in bundle.licenses),
        *([f"Requires-Dist: {bundle.common_name}=={version}"] if bundle.is_family else []),
        "",
        *bundle.description,
    ]
    return "".join(f"{line}\n" for line in lines).encode()
