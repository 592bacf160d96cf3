"""Long calls, which the main thread hands to another so that it can take Ctrl-C at any moment."""

import os
import queue
import sys
import threading
import time
from collections.abc import Callable

from ._library import WORKER_NAME, ffi, give_notices

QUIET_SECONDS = 1
POLL_SECONDS = 0.1


class Task:
    """Work, and what its thread shares with the one that waits for it."""

    def __init__(self, work: Callable[["Task"], None], shows_progress: bool = False) -> None:
        self._work = work
        self._shows_progress = shows_progress and bool(sys.stderr and sys.stderr.isatty())
        self._start = time.monotonic()
        self._last_drawn = 0.0
        self._failure: BaseException | None = None
        self._finished = threading.Event()
        self.is_cancelled = False

    def report(self, done: float) -> bool:
        """What photic_progress calls."""
        now = time.monotonic()
        elapsed = now - self._start
        is_due = elapsed > QUIET_SECONDS and now > self._last_drawn + POLL_SECONDS
        if self._shows_progress and is_due and done > 0 and not self.is_cancelled:
            self._last_drawn = now
            left = elapsed * (1 - done) / done
            bar = "#" * round(30 * done)
            print(
                f"\r[{bar:30}] {done:4.0%}, {left:.0f} s left\033[K",
                end="",
                file=sys.stderr,
                flush=True,
            )
        return not self.is_cancelled

    def run(self) -> None:
        try:
            self._work(self)
        except BaseException as failure:
            self._failure = failure
        finally:
            del self._work
            self._finished.set()

    def complete(self) -> None:
        """After an interrupt the work ends by itself soon, and holds its scene until then."""
        _running.add(self)
        try:
            if threading.current_thread() is threading.main_thread() and _worker.is_open:
                _worker.take(self)
            else:
                self.run()
            while not self._finished.wait(POLL_SECONDS):
                give_notices()
            if self.is_cancelled:
                raise SystemExit  # as the interpreter ends, so does a daemon thread, in silence
        finally:
            self.is_cancelled = True
            _running.discard(self)
            if self._last_drawn:
                print("\r\033[K", end="", file=sys.stderr, flush=True)
        give_notices()
        failure, self._failure = self._failure, None
        if failure:
            try:
                raise failure
            finally:
                del failure  # or its traceback would keep the scene until the next collection


REPORT = ffi.callback("bool(void *, double)", lambda task, done: ffi.from_handle(task).report(done))


class _Worker:
    """One thread for all tasks, since OpenMP starts threads of its own for each that uses it."""

    def __init__(self) -> None:
        self.is_open = True
        self._tasks: queue.SimpleQueue[Task] | None = None

    def take(self, task: Task) -> None:
        if not self._tasks:
            tasks: queue.SimpleQueue[Task] = queue.SimpleQueue()
            threading.Thread(
                target=self._serve, args=[tasks], name=WORKER_NAME, daemon=True
            ).start()
            self._tasks = tasks
        self._tasks.put(task)

    @staticmethod
    def _serve(tasks: queue.SimpleQueue[Task]) -> None:
        while True:
            tasks.get().run()

    def forget_thread(self) -> None:
        self._tasks = None


_running: set[Task] = set()
_worker = _Worker()
os.register_at_fork(after_in_child=_worker.forget_thread)


def cancel_all() -> None:
    """For the interpreter's exit. Later tasks run on the thread that asks for them."""
    _worker.is_open = False
    for task in list(_running):
        task.is_cancelled = True
