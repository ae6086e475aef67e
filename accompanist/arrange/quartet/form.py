"""The form of a movement: four-bar phrases in pairs, in a rondo whose first theme returns at the end."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import cycle, islice

from accompanist.music.keys import Key, Mode

PHRASE_BARS = 4


class Cadence(Enum):
    HALF = auto()
    FULL = auto()


@dataclass(frozen=True)
class Phrase:
    theme: str
    key: Key
    cadence: Cadence
    dialogue: bool = False
    """The parts pass the opening motif around, away from the tonic."""
    bars: int = PHRASE_BARS


def lay_out(bars: int, key: Key) -> list[Phrase]:
    """Bars that do not fill a phrase lengthen the last one."""
    second = Key(key.major_tonic) if key.minor else key.transposed(7)
    remote = key.transposed(5) if key.minor else Key((key.tonic + 9) % 12, Mode.MINOR)
    question, answer = _period("main", key)
    development = [
        Phrase("away", remote, Cadence.FULL, dialogue=True),
        Phrase("back", key, Cadence.HALF, dialogue=True),
    ]
    short = {
        1: [answer],
        2: [question, answer],
        3: [question, answer, answer],
        4: [question, answer, development[1], answer],
        5: [question, answer, development[1], question, answer],
        6: [question, answer, *development, question, answer],
        7: [question, answer, *_period("second", second), development[1], question, answer],
    }
    count = bars // PHRASE_BARS
    phrases = short.get(count, [])
    if not phrases:
        # Each longer round goes further afield with new themes, and comes home to the first.
        middle = [*_period("second", second), *development]
        for turn, elsewhere in enumerate(
            islice(cycle((remote, Key(key.transposed(8 if key.minor else 5).tonic))), count)
        ):
            middle += [question, answer, *_period(f"episode {turn}", elsewhere)]
            middle += [replace(phrase, theme=f"{phrase.theme} {turn}") for phrase in development]
        middle = middle[: count - 4]
        if not middle[-1].dialogue or middle[-1].cadence is Cadence.FULL:
            middle[-1] = replace(development[1], theme="home")
        phrases = [question, answer, *middle, question, answer]
    return [*phrases[:-1], replace(answer, bars=PHRASE_BARS + bars % PHRASE_BARS)]


def _period(theme: str, key: Key) -> list[Phrase]:
    return [Phrase(theme, key, Cadence.HALF), Phrase(theme, key, Cadence.FULL)]
