"""The kinds of music that the chord network tells apart.

Each has its own pace of harmony, its usual chords, and its habits of melody over them.
"""

from typing import Literal, get_args

Idiom = Literal["dance", "song", "hymn", "standard", "pop", "rock", "blues"]
IDIOMS: tuple[str, ...] = get_args(Idiom)
