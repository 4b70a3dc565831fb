"""Loaded before Django's settings, so that no test touches the user's own data directory."""

import atexit
import os
import shutil
import tempfile

os.environ["MATINEE_DATA_DIR"] = tempfile.mkdtemp(prefix="matinee-tests-")
atexit.register(shutil.rmtree, os.environ["MATINEE_DATA_DIR"], ignore_errors=True)
