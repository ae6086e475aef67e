"""Ending with a player who has slowed onto the last note."""

from accompanist.engine.components import Components
from accompanist.music.chords import Chord, tonic_chord
from accompanist.music.keys import Key, Mode
from accompanist.music.meter import Beat


def close_if_finished(components: Components, beat: Beat) -> None:
    """The band's last chord waits for a strong beat, by when a player who was only breathing has gone on."""
    pitch = components.player.last_melody_pitch
    if not (beat.meter.weight(beat.place) and pitch is not None):
        return
    chord = final_chord(pitch % 12, components.changes.sounding, components.choice.outlook().key)
    if chord and components.transport.end_with_player():
        components.band.close_on(chord)


def final_chord(pitch_class: int, sounding: Chord | None, key: Key) -> Chord | None:
    """The tonic chord, if the tune can end on this note. The guessed key may be a neighbour of the true one."""
    tonic = tonic_chord(key)
    relative = tonic_chord(Key.of_signature(key.sharps, Mode.plain(not key.minor)))
    if pitch_class in (tonic.root, relative.root):
        return tonic if pitch_class == tonic.root else relative
    if sounding and sounding.root == pitch_class != (key.tonic + 7) % 12:
        return tonic_chord(Key(sounding.root, Mode.plain(sounding.quality.minor_third)))
    return tonic if sounding and sounding.family == tonic.family and pitch_class in tonic.tones else None
