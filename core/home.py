"""Where sqljury keeps its own files. SQLJURY_HOME moves them all."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    return Path(os.environ.get("SQLJURY_HOME") or platformdirs.user_data_dir("sqljury")).absolute()


def home_folder(name: str) -> Path:
    folder = home() / name
    # Sessions and built databases hold the user's rows.
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
