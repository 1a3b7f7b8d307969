import numpy as np
import pytest

from sepkit import demo

ALL_CLIPS = demo.clips("speech") + demo.clips("noise")


def test_every_file_is_listed_and_credited_and_the_set_is_small():
    files = [path for kind in ("speech", "noise") for path in (demo.FOLDER / kind).iterdir()]
    assert sorted(files) == sorted(demo.FOLDER / clip.path for clip in ALL_CLIPS)
    assert sum(path.stat().st_size for path in files) < 2_500_000
    credits = (demo.FOLDER / "CREDITS.md").read_text(encoding="utf-8")
    for clip in ALL_CLIPS:
        assert clip.licence in credits
        assert f"`{clip.speaker or clip.type}" in credits


def test_there_are_ninety_seconds_of_speech_from_four_voices():
    assert sum(clip.seconds for clip in demo.clips("speech")) > 90
    assert len({clip.speaker for clip in demo.clips("speech")}) == 4


def test_clips_load_at_the_rate_asked_for():
    for clip in ALL_CLIPS:
        samples = getattr(demo, clip.kind)(clip.name, 8000)
        assert len(samples) / 8000 == pytest.approx(clip.seconds, abs=0.01)
        assert 0.05 < np.abs(samples).max() < 1


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(ValueError, match="no noise 'bird'; choose from hiss, train"):
        demo.noise("bird")
