"""The processes that do the work, and the random input that they share."""

import contextlib
import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sides import Absent, Failure, Side, execute, last_error

REPLY_SECONDS = 180


class Worker:
    """One side's process. It is suspended between commands, so its idle threads cannot spin."""

    def __init__(self, side: Side, settings: dict[str, str]) -> None:
        self.side = side
        self.log = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        self.process = subprocess.Popen(
            side.command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            text=True,
            env={**os.environ, **side.settings, **settings},
        )

    def ask(self, command: str = "") -> str:
        """Sends a command and returns the reply; with no command, the greeting."""
        assert self.process.stdin and self.process.stdout
        self.process.send_signal(signal.SIGCONT)
        watchdog = threading.Timer(REPLY_SECONDS, self.process.kill)
        watchdog.daemon = True
        watchdog.start()
        if command:
            with contextlib.suppress(BrokenPipeError):
                os.write(self.process.stdin.fileno(), f"{command}\n".encode())
        reply: str = self.process.stdout.readline()
        timed_out = watchdog.finished.is_set()
        watchdog.cancel()
        if not reply.endswith("\n"):
            status = self.process.wait()
            self.log.seek(0)
            cause = f"{last_error(self.log.read())} (status {status})"
            raise Failure(f"no reply in {REPLY_SECONDS} s" if timed_out else cause)
        self.process.send_signal(signal.SIGSTOP)
        if reply.startswith("absent: "):
            raise Absent(reply.removeprefix("absent: ").strip())
        return reply.strip()

    def numbers(self, command: str) -> list[float]:
        return [float(word) for word in self.ask(command).split()]

    def close(self) -> None:
        """Lets the process end by itself, so that it can remove its temporary files."""
        if self.log.closed:
            return
        self.process.send_signal(signal.SIGCONT)
        try:
            self.process.communicate(timeout=5)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self.log.close()


@contextlib.contextmanager
def random_input(generator: Path, count: int, seed: int) -> Iterator[str]:
    """Gives the path of a file in memory that holds `count` random x, y and words, in turn."""
    create = getattr(os, "memfd_create", None)  # Conda's Python lacks it.
    with os.fdopen(create("bench-input"), "wb") if create else tempfile.TemporaryFile() as file:
        file.truncate(3 * count * 4)
        path = f"/proc/{os.getpid()}/fd/{file.fileno()}"
        parts = len(os.sched_getaffinity(0))

        def fill(part: int) -> None:
            first, end = (3 * count * edge // parts for edge in (part, part + 1))
            execute([generator, path, *map(str, (seed, 2 * count, first, end))])

        with ThreadPoolExecutor(parts) as pool:
            list(pool.map(fill, range(parts)))
        yield path
