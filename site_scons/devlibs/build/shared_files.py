"""The files outside the variants' folders: headers, licences, and those made for consumers."""

import os
from pathlib import Path

from devlibs.build.records import SHARED, Index, Receipt, write_in
from devlibs.config.project import Project
from devlibs.errors import BuildError
from devlibs.files import digest, remove_with_empty_parents


def sources_of(project: Project) -> dict[str, Path]:
    """The public headers and the licences, by their path in the output."""
    files: dict[str, Path] = {}
    for library in project.libraries:
        for folder in (library.folder / name for name in library.headers):
            for path in sorted(filter(Path.is_file, folder.glob("**/[!.]*"))):
                first = files.setdefault(f"include/{path.relative_to(folder)}", path)
                if first != path and first.read_bytes() != path.read_bytes():
                    raise BuildError(f"{first} and {path} would be installed as one header")
        for name in library.licenses:
            files[f"licenses/{library.name}/{os.path.basename(name)}"] = library.folder / name
    return files


def write(wanted: dict[str, bytes], out: Path, index: Index, receipt: Receipt) -> None:
    """Bring them up to date. A file that was there first stays the user's, even if it is equal."""
    for name in index.files.keys() - wanted.keys():
        remove_with_empty_parents(out / name, out)
        del index.files[name]
    current = {name: (out / name).read_bytes() for name in wanted if os.path.lexists(out / name)}
    theirs = current.keys() - index.files.keys()
    for name in sorted(theirs):
        if current[name] != wanted[name]:
            raise BuildError(f"{out / name} is in the way, and devlibs did not write it; move it")
    ours = {name: data for name, data in wanted.items() if name not in theirs}
    index.files.update({name: digest(data) for name, data in ours.items()})
    index.write(out)
    for name, data in ours.items():
        if current.get(name) != data:
            write_in(out, name, data)
        receipt.note(name, SHARED, index.files[name])
