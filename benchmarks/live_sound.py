"""A built-in sound played live with the screen on, beside the `fluidsynth` program and a callback that writes silence.

All are on one JACK server, with the same priority, and the program gets the same notes. JACK tells every client of
every underflow, so they are counted from the server's log, which names the clients that were late. A server that wakes
late cuts the next cycle short, so those that follow one are also counted apart.
"""

import json
import os
import subprocess
import sys
import time
import wave
from pathlib import Path

import numpy as np

from accompanist.live.audio.output import AudioOutput
from accompanist.live.audio.stream import run_first
from accompanist.music.events import note_off, note_on
from accompanist.synth.soundfont.fonts import best_soundfont
from benchmarks.live_stage import OnScreen, arguments, server, tunes
from tests.jack import SAMPLE_RATE, JackServer
from tests.peer import Peer
from tests.stage import VIRTUAL_IN, join

TEMPO_BPM = 132
KEYS, KEY_S = 60, 0.3137
WOOD_BLOCK = 115
LATE = "JackTimedDriver::Process XRun"
BARE = """
import sys, sounddevice
with sounddevice.OutputStream(blocksize=int(sys.argv[1]), latency="low", callback=lambda out, *_: out.fill(0)):
    sys.stdin.read()
"""
QUIET = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def start_as_ours(jack: JackServer, command: list[object], port: str) -> subprocess.Popen:
    """Start a client that is scheduled as our callback is."""
    process = jack.spawn(command, start_new_session=True, **QUIET)
    jack.wait_for_port(port)
    time.sleep(1)  # Its ports come before its audio thread.
    for thread in Path(f"/proc/{process.pid}/task").iterdir():
        run_first(int(thread.name))
    return process


def play_and_report(report: str, *words: str) -> None:
    """The real command, with its callbacks' durations written down as it closes."""
    from accompanist.cli.app import main as command

    close = AudioOutput.close

    def closing(audio: AudioOutput) -> None:
        Path(report).write_text(json.dumps(audio.shared.callback_durations_s))
        close(audio)

    AudioOutput.close = closing  # type: ignore[method-assign, assignment]
    sys.argv[1:] = words
    command()


def start_both(jack: JackServer, audio: str, *flags: object, effects: bool) -> tuple[OnScreen, subprocess.Popen]:
    """`audio` holds lines for the settings' table of that name. `effects` are the program's reverb and chorus."""
    home = Path(os.environ["XDG_CONFIG_HOME"])
    (home / "sound.toml").write_text(f"[audio]\nblock_frames = {jack.period}\n{audio}")
    program = ["fluidsynth", "-a", "jack", "-m", "jack", "-j", "-r", SAMPLE_RATE, "-q"]
    theirs = start_as_ours(jack, [*program, "-R", int(effects), "-C", int(effects), best_soundfont(print)], ":left")
    ours = (sys.executable, "-m", __spec__.name, "ours", home / "report.json")
    return OnScreen(jack, "--in", "virtual", "--config", home / "sound.toml", *flags, program=ours), theirs


def onsets(samples: np.ndarray) -> np.ndarray:
    loud = np.flatnonzero(np.abs(samples) > 0.1 * np.abs(samples).max())
    return loud[np.diff(loud, prepend=0) > SAMPLE_RATE * KEY_S / 2]


def key_delays(jack: JackServer, sound: str) -> np.ndarray:
    """By how many frames each key sounds later than in the program, from one recording of both."""
    alone = "".join(f"{part}_level = 0\n" for part in ("chords", "bass", "drums", "click"))
    audio = f'{alone}volume = 0.4\nreverb = 0\nmelody_sound = {WOOD_BLOCK + 1}\nmelody_instrument = "square"'
    play, _ = start_both(jack, audio, "--out", sound, "--tempo", TEMPO_BPM, effects=False)
    keyboard, path = Peer(jack, "keyboard"), Path(os.environ["XDG_CONFIG_HOME"]) / "keys.wav"
    for port in (VIRTUAL_IN, ":midi_00"):
        jack.connect(keyboard.out, port)
    script = [(0.0, bytes((0xC0, WOOD_BLOCK)))]
    for key in range(1, KEYS + 1):
        script += [(1 + key * KEY_S, note_on(0, 72, 100)), (1.05 + key * KEY_S, note_off(0, 72))]
    ports = jack.wait_for_port("PortAudio:out_0"), jack.wait_for_port(":left")
    keyboard.play(script)
    jack.run(["jack_rec", "-f", path, "-d", int(KEYS * KEY_S + 3), "-B", 1 << 20, *ports], check=True)
    play.stop()
    with wave.open(str(path)) as file:
        ours, theirs = map(onsets, np.frombuffer(file.readframes(file.getnframes()), np.int16).reshape(-1, 2).T)
    delays = np.array([ours[np.abs(ours - onset).argmin()] - onset for onset in theirs])
    return delays[np.abs(delays) < SAMPLE_RATE * KEY_S / 2]


def pass_on(daw: Peer, program: subprocess.Popen, seconds: float) -> None:
    """Type what the DAW hears into the program. Over a MIDI port, JACK would make it wait for the sender's cycle."""
    commands = {0x80: "noteoff {} {}", 0x90: "noteon {} {} {}", 0xB0: "cc {} {} {}", 0xC0: "prog {} {}"}
    end, passed = time.perf_counter() + seconds, 0
    while time.perf_counter() < end:
        for _, data in (new := daw.heard[passed:]):
            program.stdin.write(f"{commands.get(data[0] & 0xF0, '')}\n".format(data[0] & 15, *data[1:]).encode())
        program.stdin.flush()
        passed += len(new)
        time.sleep(0.02)


def print_underflows(jack: JackServer, sound: str, seconds: float) -> None:
    flags = "--out", sound, "--out", "virtual", "--thru", "--programs", "--style", "pop", "--tempo", TEMPO_BPM
    play, program = start_both(jack, "", *flags, effects=True)
    start_as_ours(jack, [sys.executable, "-c", BARE, jack.period], "PortAudio-01:out")
    clients = [jack.wait_for_port(port).partition(":")[0] for port in ("PortAudio:out", ":left", "PortAudio-01:out")]
    daw = join(jack)
    daw.play(tunes(seconds, TEMPO_BPM))
    start = len(jack.log())
    pass_on(daw, program, seconds)
    log = jack.log()[start:]
    play.stop()
    print(f"{'Underflows':44}{sound:>12}{'fluidsynth':>12}{'bare':>12}")
    cycles = log.split("Process error")
    for name, counted in {"in all": cycles, "in cycles of full length": [c for c in cycles if LATE not in c]}.items():
        counts = (sum(f"client = {client} was not finished" in cycle for cycle in counted) for client in clients)
        print(f"  {name:42}", *(f"{count:12}" for count in counts), sep="")
    print(f"The server itself woke late {log.count(LATE)} times.")
    shares = np.array(json.loads(Path(os.environ["XDG_CONFIG_HOME"], "report.json").read_text())) / jack.period_s
    print(
        f"Our callback takes {np.median(shares):.1%} of its period at the median, and {np.percentile(shares, 99):.1%}"
    )
    print(f"at p99. {(shares > 1).sum()} of {len(shares)} took longer than the period.")


def main() -> None:
    options = arguments(__doc__, minutes=0.5, sound="instruments")
    with server(options.period) as jack:
        delays = key_delays(jack, options.sound) / options.period
    print(f"Of {KEYS} keys, {len(delays)} sounded in both. In periods, ours were later than the program's by:")
    print(f"  median {np.median(delays):.2f}, least {delays.min():.2f}, p90 {np.percentile(delays, 90):.2f}", end="")
    print(f", most {delays.max():.2f}")
    with server(options.period) as jack:
        print_underflows(jack, options.sound, 60 * options.minutes)


if __name__ == "__main__":
    play_and_report(*sys.argv[2:]) if sys.argv[1:2] == ["ours"] else main()
