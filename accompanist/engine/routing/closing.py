"""Ending with a player who has slowed onto the last note."""

from accompanist.engine.components import Components
from accompanist.music.chords import Chord, Quality, tonic_chord
from accompanist.music.keys import Key, Mode
from accompanist.music.meter import Beat


def close_if_finished(components: Components, beat: Beat) -> None:
    """The band's last chord waits for a strong beat, by when a player who was only breathing has gone on."""
    pitch = components.player.last_melody_pitch
    if not (beat.meter.weight(beat.place) and pitch is not None):
        return
    chord = final_chord(pitch % 12, components.changes.sounding, components.choice.final_key())
    if chord and components.transport.end_with_player():
        components.band.close_on(chord)


def final_chord(pitch_class: int, sounding: Chord | None, key: Key) -> Chord | None:
    """The tonic chord, if the tune can end on this note. A major or minor key may be a neighbour of the true one."""
    tonic = Chord(key.tonic, Quality.DOMINANT7) if key.mode is Mode.BLUES else tonic_chord(key)
    blue_third = key.mode is Mode.BLUES and pitch_class == (key.tonic + 3) % 12
    at_home = sounding is not None and (
        sounding.family == tonic.family or (sounding.thirdless and sounding.root == tonic.root)
    )
    at_rest = at_home and (pitch_class in tonic.tones or blue_third)
    # A mode pauses on the chords that would be its neighbours' tonics, as dorian does on bVII and a blues on IV.
    if key != key.plain:
        return tonic if pitch_class == tonic.root or at_rest else None
    relative = tonic_chord(Key.of_signature(key.sharps, Mode.plain(not key.minor)))
    if pitch_class in (tonic.root, relative.root):
        return tonic if pitch_class == tonic.root else relative
    if sounding and sounding.root == pitch_class != (key.tonic + 7) % 12:
        return tonic_chord(Key(sounding.root, Mode.plain(sounding.quality.minor_third)))
    return tonic if at_rest else None
