"""Opens everything that a release stored with the package in another folder, and prints what it found as JSON."""

import json
import re
import sys
from pathlib import Path


def main(package_parent, release):
    sys.path.insert(0, str(package_parent))
    import accompanist
    from accompanist.band.chords.voicing_network import VoicingNetwork
    from accompanist.harmony.memory.file import read_memory
    from accompanist.harmony.memory.rehearsal import joined
    from accompanist.harmony.model.loading import load_chord_model
    from accompanist.harmony.model.tracker import ChordTracker
    from accompanist.harmony.vocabulary import CHORDS
    from accompanist.music.chords import Chord, Quality
    from accompanist.music.meter import Beat, Meter

    here, models, tune = (
        Path(__file__).parent,
        release / "models",
        b'M:4/4\nL:1/4\nK:C\n"C"CEGE|"F"FAcA|"G7"GFDB,|"C"C4|]',
    )
    old_types = ("maj", "min", "7", "min7", "maj7", "dim", "hdim7", "sus4")

    def named(weights):
        return {c.label(): float(w) for c, w in zip(CHORDS, weights, strict=True) if c.quality.label in old_types}

    def beliefs(path):
        tracker = ChordTracker(load_chord_model(path))
        for index, pitch in enumerate((60, 64, 67, 69, 65, 62)):
            tracker.enter(Beat(index, index, 1, *divmod(index, 4), Meter()))
            tracker.hear(pitch, index)
        return named(tracker.posterior().chords)

    def notes(music):
        return [[track.name, [(round(n.start, 3), n.pitch) for n in track.notes]] for track in music.instruments]

    def tracks(music):
        return [track.name for track in music.instruments]

    memory = joined(read_memory(here / "song-v1.memory"))
    voicer = VoicingNetwork(models / "voicing.npz")
    assert all(
        len(voicer.choose(Chord(0, quality), [0] * 12, 72, None)) == 4 for quality in Quality if quality.label != "5"
    )
    # With every setting that does not name a file written out.
    reference = (release / "config.toml").read_text()
    (config := release / "mine.toml").write_text(re.sub(r"(?m)^# (\w+ = .*)(?<!# example)$", r"\1", reference))
    styles = sorted((release / "accompanist/band/styles").glob("*.toml"))
    assert accompanist.__file__.startswith(str(package_parent))
    return {
        "vocabulary": len(CHORDS),
        "bundled model's beliefs": beliefs(None),
        "old model's beliefs": beliefs(models / "chords.npz"),
        "memory's chords": named(memory.chords.sum(axis=0)),
        "memory's notes": [memory.notes.tolist(), [chord and chord.symbol() for chord in memory.named]],
        "take": notes(accompanist.render(here / "take-v1.mid")),
        "take replayed": tracks(accompanist.render(here / "take-v1.mid", replay=True)),
        "styles": [tracks(accompanist.render(tune, style=str(style), config=config)) for style in styles],
        "harmonized": tracks(accompanist.harmonize(tune, model=models / "chords.npz")),
        "voiced": notes(accompanist.voice(tune, model=models / "voicing.npz")),
        "drums": notes(accompanist.drums(tune, model=models / "drums.npz", seed=0)),
        "chorale": notes(accompanist.harmonize(tune, four_part=True, model=models / "chorale.npz")),
        "quartet": tracks(accompanist.quartet(bars=4, seed=0, model=models / "quartet.npz")),
        "described": [accompanist.show_model(path).splitlines()[0] for path in sorted(models.glob("*.npz"))],
    }


if __name__ == "__main__":
    print(json.dumps(main(*map(Path, sys.argv[1:]))))
