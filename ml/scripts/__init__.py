"""Parses subtitle, transcript, screenplay and video files into a Script."""

from ml.scripts.limits import MAX_SCRIPT_BYTES
from ml.scripts.reading import read_file, read_script
from ml.scripts.script import Script, UnreadableScript

__all__ = ["MAX_SCRIPT_BYTES", "Script", "UnreadableScript", "read_file", "read_script"]
