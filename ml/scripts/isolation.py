"""Runs a function on untrusted input in a child process, with a timeout and a memory limit.

The child is a fresh interpreter rather than a fork, so threads and Celery's workers may call this.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

lazy import psutil

from ml.scripts.limits import MAX_MEMORY_BYTES, READ_TIMEOUT_SECONDS
from ml.scripts.script import UnreadableScript

_CHILD_CODE = f"from {__name__} import _run_child; _run_child()"
_HINT = "Give the script as a plain text or SRT file."
_is_child = False


def run_isolated[Result](
    function: Callable[..., Result],
    *arguments: object,
    timeout_seconds: float = READ_TIMEOUT_SECONDS,
    memory_bytes: int = MAX_MEMORY_BYTES,
) -> Result:
    """Call module-level `function` in a child process. Any failure raises UnreadableScript."""
    if _is_child:
        return function(*arguments)
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-c", _CHILD_CODE, str(memory_bytes)],
            input=pickle.dumps((function, arguments)),
            capture_output=True,
            timeout=timeout_seconds,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": "1"},
            check=True,
        )
    except subprocess.TimeoutExpired as error:
        cause = f"Reading this file took too long (the limit is {timeout_seconds:g} seconds)."
        raise UnreadableScript(f"{cause} {_HINT}") from error
    except subprocess.CalledProcessError as error:
        error.add_note(error.stderr.decode(errors="replace"))
        cause = f"This file is damaged, or needs over {memory_bytes // 10**6} MB of memory to read."
        raise UnreadableScript(f"{cause} {_HINT}") from error
    result = pickle.loads(child.stdout)
    if isinstance(result, UnreadableScript):
        raise result
    return result


def limit_resources(memory_bytes: int) -> None:
    """Lower this process's priority, and let it grow by at most `memory_bytes` from now on.

    Import libraries first: their size differs between builds, and must not count against the input.
    """
    # Windows has no such limits and macOS may reject them.
    with suppress(ImportError, ValueError, OSError):
        import resource

        os.nice(5)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        limit = getattr(psutil.Process().memory_info(), "data", 0) + memory_bytes
        resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))


def _run_child() -> None:
    global _is_child
    _is_child = True
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    function, arguments = pickle.load(sys.stdin.buffer)
    limit_resources(int(sys.argv[1]))
    result: Any
    try:
        result = function(*arguments)
    except UnreadableScript as error:
        result = error
    pickle.dump(result, output)
    output.flush()
