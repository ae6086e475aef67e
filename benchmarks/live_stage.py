"""What the benchmarks of live playing share. They need Linux, and each starts a JACK server of its own."""

import argparse
import fcntl
import os
import pty
import random
import re
import struct
import termios
import threading
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from accompanist.live.demo_tune import TEMPO_BPM, performance
from accompanist.music.events import Event, is_note_on
from tests.jack import JackServer, wait_for
from tests.peer import Peer
from tests.stage import ACCOMPANIST

_TUNE_BEATS = 64


def arguments(description: str | None, minutes: float, **others: str) -> argparse.Namespace:
    """`others` are further options, with their defaults."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--minutes", type=float, default=minutes, help="how long to play")
    parser.add_argument("--period", type=int, default=128, help="JACK's period in frames, at 48 kHz")
    for name, default in others.items():
        parser.add_argument(f"--{name}", default=default)
    return parser.parse_args()


@contextmanager
def server(period: int) -> Iterator[JackServer]:
    """With real-time priority, as on stage. The settings are the defaults, and takes are thrown away."""
    with TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home)
        with JackServer(period, realtime=True) as jack:
            yield jack


class OnScreen:
    """`play` in a terminal of 100 by 30, returned once the screen is drawn."""

    def __init__(self, jack: JackServer, *flags: object, program: Sequence[object] = ACCOMPANIST) -> None:
        self._terminal, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 30, 100, 0, 0))
        command = [*program, "play", "--backend", "jack", *flags]
        env = jack.env | {"TERM": "xterm-256color"}
        self.process = jack.spawn(command, stdin=theirs, stdout=theirs, stderr=theirs, env=env, start_new_session=True)
        os.close(theirs)
        self._latest = b""
        self._drawn = False
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        wait_for(lambda: self._drawn, lambda: f"the screen, after {self._latest!r}")

    def stop(self) -> Path:
        os.write(self._terminal, b"q")
        self.process.wait()
        self._reader.join()
        os.close(self._terminal)
        saved = re.search(rb"Take saved to (\S+)", self._latest)
        assert saved, self._latest
        return Path(saved[1].decode())

    def _read(self) -> None:
        with suppress(OSError):
            while chunk := os.read(self._terminal, 65536):
                self._latest = self._latest[-2000:] + chunk
                self._drawn = self._drawn or b"computer keys" in self._latest


def tunes(seconds: float, tempo_bpm: float) -> list[tuple[float, bytes]]:
    """The demo's tune over and over for `Peer.play`, in changing keys and with 12 ms of timing error."""
    chance = random.Random(0)
    notes = [item for item in performance()[0] if isinstance(item, Event)]
    script: list[tuple[float, bytes]] = []
    for turn in count():
        shift = chance.randrange(-6, 6)
        for on, off in zip(notes[::2], notes[1::2], strict=True):
            start = turn * _TUNE_BEATS * 60 / tempo_bpm + chance.gauss(0, 0.012)
            if start + off.time * TEMPO_BPM / tempo_bpm > seconds:
                return sorted(script)
            for time, data, _ in (on, off):
                script.append((start + time * TEMPO_BPM / tempo_bpm, bytes((data[0], data[1] + shift, data[2]))))
    return script


def arrivals(events: Sequence[Event], listener: Peer) -> list[tuple[Event, float | None]]:
    """Each note of a take's replay, with the time at which the listener heard it, or None where it never did.

    The last notes are paired first, since the listener may have been connected after the first had gone by.
    """
    notes = [event for event in events if is_note_on(event.data)]
    heard: defaultdict[bytes, list[float]] = defaultdict(list)
    for time, data in listener.heard:
        heard[data].append(time)
    last_due = {event.data: event.time for event in notes}
    origin = np.median([heard[data][-1] - due for data, due in last_due.items() if heard[data]])
    paired = []
    for event in notes:
        times, expected = heard[event.data], origin + event.time
        near = times[max(0, bisect(times, expected) - 1) :][:2]
        nearest = min(near, key=lambda time: abs(time - expected), default=np.inf)
        if expected > listener.heard[0][0]:
            paired.append((event, nearest if abs(nearest - expected) < 0.2 else None))
    return paired


def lateness_ms(events: Sequence[Event], listener: Peer) -> np.ndarray:
    """How much later than the promptest note each note was heard, against the times at which they were due."""
    delays = np.array([time - event.time for event, time in arrivals(events, listener) if time is not None])
    return 1000 * (delays - delays.min())


def drift_ms(errors_ms: np.ndarray) -> float:
    """The median error in the last fifth, less that in the first."""
    first, *_, last = np.array_split(errors_ms, 5)
    return float(np.median(last) - np.median(first))


def family(pid: int) -> list[Path]:
    """The /proc folders of a process and its children."""
    children = (child for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split())
    return [Path(f"/proc/{member}") for member in (pid, *children)]


def resident_mb(pid: int, kinds: str = "Anon|File") -> float:
    """By default without `Shmem`: JACK's library maps the server's port buffers into every client."""
    statuses = "".join((member / "status").read_text() for member in family(pid))
    return sum(map(int, re.findall(rf"Rss(?:{kinds}):\s+(\d+)", statuses))) * 1024 / 1e6


def cpu_seconds(pid: int) -> float:
    fields = [(member / "stat").read_text().rpartition(")")[2].split() for member in family(pid)]
    return sum(int(field[11]) + int(field[12]) for field in fields) / os.sysconf("SC_CLK_TCK")
