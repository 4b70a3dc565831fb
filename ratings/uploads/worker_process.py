"""A persistent, memory-limited child process, so that torch is imported once, and only there."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from ml.scripts.isolation import limit_resources


class QueueFullError(Exception):
    """All `slot_count` slots are in use."""


class WorkerProcessError(Exception):
    """The call timed out, ran out of memory or crashed. The next call starts a new process."""


class PersistentWorkerProcess:
    def __init__(
        self,
        *,
        slot_count: int,
        timeout_seconds: float,
        max_memory_bytes: int,
        preload: Sequence[str] = (),
    ) -> None:
        """Allow the process to grow by `max_memory_bytes` after it imports `preload`."""
        self.timeout_seconds, self.max_memory_bytes = timeout_seconds, max_memory_bytes
        self.preload = preload
        self._slots = threading.Semaphore(slot_count)
        self._call_lock = threading.Lock()
        self._process_and_pipe: tuple[BaseProcess, Connection] | None = None

    @contextmanager
    def acquire_slot(self) -> Iterator[None]:
        """Hold a queue slot, or raise QueueFullError. Call this before reading a large request."""
        if not self._slots.acquire(blocking=False):
            raise QueueFullError
        try:
            yield
        finally:
            self._slots.release()

    def call[Result](self, function: Callable[..., Result], *arguments: object) -> Result:
        """Run the module-level `function` in the child process. Calls are serialized."""
        with self._call_lock:
            pipe = self._ensure_started()
            with suppress(EOFError, OSError):
                pipe.send((function, arguments))
                if pipe.poll(self.timeout_seconds):
                    return pipe.recv()
            self.stop()
            raise WorkerProcessError

    def stop(self) -> None:
        if self._process_and_pipe:
            process, pipe = self._process_and_pipe
            self._process_and_pipe = None
            process.kill()
            process.join()
            pipe.close()

    def _ensure_started(self) -> Connection:
        if not (self._process_and_pipe and self._process_and_pipe[0].is_alive()):
            self.stop()
            # Not a fork, which would copy the server's sockets and its threads' locks.
            context = multiprocessing.get_context("spawn")
            parent_pipe, child_pipe = context.Pipe()
            arguments = (child_pipe, self.max_memory_bytes, self.preload)
            process = context.Process(target=_serve_calls, args=arguments, daemon=True)
            with child_pipe:
                process.start()
            self._process_and_pipe = process, parent_pipe
        return self._process_and_pipe[1]


def _serve_calls(pipe: Connection, max_memory_bytes: int, preload: Sequence[str]) -> None:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    # The parent handles SIGINT. When it exits, the pipe closes and the loop below ends.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for module_name in preload:
        import_module(module_name)
    limit_resources(max_memory_bytes)
    with suppress(EOFError, BrokenPipeError, MemoryError):
        while True:
            function, arguments = pipe.recv()
            pipe.send(function(*arguments))
            del arguments
