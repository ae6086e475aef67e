"""A dummy JACK server, which gives real MIDI ports and audio callbacks with no hardware.

Import the `jack` fixture into a `conftest.py`, and start every JACK client as a process of its own with `jack.spawn` or
`jack.run`: the JACK library reads the server's name once, and a client whose server dies can take its process down.
"""

import functools
import os
import shutil
import subprocess
import tempfile
import time
import warnings
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

SAMPLE_RATE = 48_000
PATIENCE_S = 45
_NAMES = 7


def wait_for(condition, what="the condition", timeout_s=PATIENCE_S):
    """Poll until `condition()` is true, and return its value."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout_s} s for {what() if callable(what) else what}")
        time.sleep(0.02)
    return value


def end_process(process, patience_s=3):
    if process.stdin:
        # A client that ends by itself tells the server, which otherwise takes seconds to stop.
        with suppress(OSError, subprocess.TimeoutExpired):
            process.stdin.close()
            process.wait(1)
    if process.poll() is None:
        process.terminate()
        try:
            process.wait(patience_s)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def _claim_name():
    """A name that no running server has, and the file whose lock says so.

    A machine has room for eight servers, and one that is killed keeps its place until its name is used again. Random
    names would use the places up.
    """
    import fcntl

    for number in range(_NAMES):
        name = f"accompanist-test-{os.getuid()}-{number}"
        lock = (Path(tempfile.gettempdir()) / f"{name}.lock").open("w")
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.close()
        else:
            return name, lock
    return None


class JackServer:
    """A server under a name of its own. As a context manager it ends itself and every client that it spawned."""

    def __init__(self, period=1024, realtime=False):
        self.name = None
        self.period = period
        self._scheduling = "--realtime" if realtime else "--no-realtime"
        self.period_s = period / SAMPLE_RATE
        self.process = None
        self._clients = []
        self._lock = self._log = None

    @property
    def env(self):
        return os.environ | {
            "JACK_DEFAULT_SERVER": self.name,
            "JACK_NO_START_SERVER": "1",
            "JACK_NO_AUDIO_RESERVATION": "1",
        }

    def start(self):
        def answers():
            if self.process is None or self.process.poll() is not None:
                self.process = subprocess.Popen(
                    ["jackd", "-n", self.name, self._scheduling, "-d", "dummy", f"-r{SAMPLE_RATE}", f"-p{self.period}"],
                    env=self.env,
                    stdout=subprocess.DEVNULL,
                    stderr=self._log,
                    pass_fds=[self._lock.fileno()],
                    restore_signals=False,  # With SIGPIPE left ignored, a client that is killed cannot take it down.
                )
            return self.ports()

        wait_for(answers, "the JACK server")

    def kill(self):
        """End the server as a crash would."""
        self.process.kill()
        self.process.wait()

    def log(self):
        return os.pread(self._log.fileno(), os.fstat(self._log.fileno()).st_size, 0).decode(errors="replace")

    def overruns(self):
        """How often the server or a client has been too late for a cycle, in which case JACK may lose messages."""
        return self.log().count("Process error") + self.log().count("Process XRun")

    @staticmethod
    @contextmanager
    def opening(name):
        """Keep out others who open a client of this name, on any server: its socket is named after the client alone."""
        import fcntl

        path = Path(tempfile.gettempdir()) / f"accompanist-client-{os.getuid()}-{Path(name).name}.lock"
        with path.open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def spawn(self, command, **options):
        """Start a client, with the options of `subprocess.Popen`."""
        self._clients.append(subprocess.Popen([str(word) for word in command], **{"env": self.env} | options))
        return self._clients[-1]

    def run(self, command, **options):
        """Run a client to its end, capturing its output as text."""
        defaults = {"env": self.env, "capture_output": True, "text": True, "timeout": PATIENCE_S}
        with self.opening(command[0]):
            return subprocess.run([str(word) for word in command], **defaults | options)

    def ports(self):
        listing = self.run(["jack_lsp"])
        return listing.stdout.splitlines() if listing.returncode == 0 else []

    def wait_for_port(self, fragment):
        """The full name of the first port whose name holds `fragment`."""
        return wait_for(lambda: next((name for name in self.ports() if fragment in name), None), f"port {fragment}")

    def connect(self, source, destination):
        names = self.wait_for_port(source), self.wait_for_port(destination)
        wait_for(lambda: self.run(["jack_connect", *names]).returncode == 0, f"{source} to connect to {destination}")

    def __enter__(self):
        self.name, self._lock = wait_for(_claim_name, "room for another JACK server", timeout_s=600)
        self._log = tempfile.TemporaryFile()
        self.start()
        return self

    def __exit__(self, *_):
        while self._clients:
            end_process(self._clients.pop())
        end_process(self.process, patience_s=0.5)
        if self.process.returncode != 0:
            # Give its place back.
            self.start()
            end_process(self.process, patience_s=10)
        for leftover in Path("/dev/shm").glob(f"jack*_{self.name}_*"):
            leftover.unlink(missing_ok=True)
        self._log.close()
        self._lock.close()


class Undelivered(AssertionError):
    """A check has failed in a way that an overrun can cause: messages lost or late, or a gap in recorded sound."""


@contextmanager
def if_delivered():
    """Marks assertions and waits that hold only if JACK delivered everything in time. Keep all others outside it."""
    try:
        yield
    except (AssertionError, TimeoutError) as error:
        raise Undelivered(error) from error


def wait_to_hear(condition, what, timeout_s=PATIENCE_S):
    """`wait_for` something that one lost message could keep from ever happening."""
    with if_delivered():
        return wait_for(condition, what, timeout_s)


def assert_heard(heard, sent, why=""):
    """The lists are equal. An overrun can leave items out of `heard`, but cannot add, change or reorder any."""
    rest = iter(sent)
    assert all(item in rest for item in heard), f"{heard} is not {sent}, nor a part of it. {why}"
    with if_delivered():
        assert heard == sent, f"{heard} is only a part of {sent}. {why}"


def unless_overrun(test):
    """Run a test again on a fresh server, twice at most and with a warning, if an overrun can explain its failure.

    That takes both a failure under `if_delivered` and an overrun in the server's log. Any other fails at once.
    """

    @functools.wraps(test)
    def attempts(*, jack, **fixtures):
        for _ in range(2):
            try:
                return test(jack=jack, **fixtures)
            except Undelivered as error:
                if not jack.overruns():
                    raise
                warnings.warn(f"run again, after {jack.overruns()} overruns: {error}", stacklevel=1)
            jack.__exit__()
            jack.__enter__()
        return test(jack=jack, **fixtures)

    return attempts


@pytest.fixture
def jack(require, request):
    """A running server. For another period in frames: `@pytest.mark.parametrize("jack", [256], indirect=True)`."""
    require(shutil.which("jackd"), "a JACK server (jackd)")
    with JackServer(getattr(request, "param", 1024)) as server:
        yield server
