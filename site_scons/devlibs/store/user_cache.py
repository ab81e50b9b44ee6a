"""Where results that can be made again are kept between commands."""

import os
from pathlib import Path

import platformdirs


def folder(purpose: str) -> Path:
    named = os.environ.get("DEVLIBS_CACHE")
    return (Path(named).absolute() if named else platformdirs.user_cache_path("devlibs")) / purpose
