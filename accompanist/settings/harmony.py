"""How chords are chosen."""

from pydantic import Field

from accompanist.settings.table import KeyValue, PathValue, Table


class HarmonySettings(Table):
    model: PathValue | None = Field(default=None, examples=["my-songs.npz"])
    """A model made by `accompanist train chords`, in place of the bundled one."""
    key: KeyValue | None = Field(default=None, examples=["Em"])
    """The key in which the tune starts, such as "Bb", "Em", "D dorian" or "C blues". Without it the band finds the
    key; either way it follows a change."""
    chart: PathValue | None = Field(default=None, examples=["song.txt"])
    """A chord chart, whole or partial. Its chords always win."""
    memory: PathValue | None = Field(default=None, examples=["song.memory"])
    """A saved song memory to start from."""
    freeze_memory: bool = False
    """Use the song memory without adding to it."""
    changes: float = Field(default=0.5, ge=0, le=1)
    """How readily chords change, from 0 (seldom) to 1 (at every chance)."""
    colour: float = Field(default=0.5, ge=0, le=1)
    """How colourful chords are, from 0 (plain triads) to 1 (sevenths wherever they fit)."""
    grace_ms: float = Field(default=30, ge=0, le=200)
    """How long a chord change may wait for the note on the beat. A left hand gets three times this.
    0 is the tight mode: nothing waits."""
