"""Having a format's own tool pack a folder."""

import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from devlibs.errors import ToolError
from devlibs.llvm import commands
from devlibs.packaging import places
from devlibs.packaging.parts import File

STAGE = "stage"


def packed(files: Mapping[str, File], scratch: Path, command: Sequence[str], tool: str) -> None:
    """Write the files under STAGE in the scratch folder, and run the command in the latter."""
    stage, time = scratch / STAGE, places.timestamp()
    for name, file in files.items():
        places.write(stage / name, file.read())
    for path in (stage, *stage.rglob("*")):
        os.utime(path, (time, time))
    settings = [f"SOURCE_DATE_EPOCH={time}", "TMPDIR=.", "LC_ALL=C.UTF-8"]
    done = commands.attempt(["env", *settings, *command], cwd=scratch)
    shutil.rmtree(stage)
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().splitlines()
        raise ToolError(f"{tool} failed: {' '.join(said[-2:]) or done.returncode}")
