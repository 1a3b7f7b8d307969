import os
import sys
import tracemalloc

import numpy as np
import pytest
import soundfile

from sepkit.audio import FORMATS, AudioWriter, Layout, open_audio, read_audio, write_audio, writing

RATE = 16_000
pytestmark = pytest.mark.filterwarnings("error")


def write(path, layout, *chunks, **options):
    with AudioWriter(path, layout, **options) as writer:
        for chunk in chunks:
            writer.write(chunk)
        writer.finish()


@pytest.mark.parametrize("ending", [ending for ending in FORMATS if ending != ".webm"])
@pytest.mark.parametrize("shape", [(1, 2), (100, 1), (20_750, 2)])
def test_every_format_keeps_rate_channels_length_and_timing(tmp_path, tones, ending, shape):
    audio, path = tones(*shape), tmp_path / f"講義 é 100%d{ending.upper()}"
    write_audio(path, audio, RATE)
    recording = open_audio(path)
    decoded = recording.read()
    assert (recording.layout.sample_rate, decoded.shape) == (RATE, shape)
    if len(audio) > 100:
        assert np.std(decoded - audio) < (0.03 if FORMATS[ending].codec else 1e-5)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("ending", [".mp3", ".m4a", ".opus", ".ogg"])
def test_lossy_formats_work_at_every_rate_that_they_accept(tmp_path, tones, ending):
    rates = FORMATS[ending].rates
    for rate in rates if isinstance(rates, tuple) else (4_000, 44_100, 192_000):
        write_audio(tmp_path / f"a{ending}", tones(3_001, 2, rate), rate)
        decoded, found = read_audio(tmp_path / f"a{ending}")
        assert (found, decoded.shape) == (rate, (3_001, 2))


@pytest.mark.parametrize("rate", [44_100, 48_000])
@pytest.mark.parametrize("ending", [".mp3", ".m4a", ".ogg"])
def test_stereo_that_outlasts_an_encoders_buffer_is_written_whole(tmp_path, tones, ending, rate):
    write_audio(tmp_path / f"a{ending}", tones(3 * rate, 2, rate), rate)
    assert read_audio(tmp_path / f"a{ending}")[0].shape == (3 * rate, 2)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems demand Unicode names")
@pytest.mark.parametrize("ending", [".wav", ".mp3"])
def test_a_name_need_not_be_utf8(tmp_path, tones, ending):
    path = tmp_path / (os.fsdecode(b"caf\xe9") + ending)
    write_audio(path, tones(), RATE)
    assert len(read_audio(path)[0]) == 48_000


@pytest.mark.parametrize(
    ("source", "ending", "expected"),
    [
        *((s, ".wav", s) for s in ("PCM_U8", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW")),
        ("PCM_U8", ".flac", "PCM_S8"),
        ("FLOAT", ".flac", "PCM_24"),
        ("ULAW", ".flac", "PCM_16"),
        ("VORBIS", ".wav", "PCM_16"),
        ("IMA_ADPCM", ".wav", "PCM_16"),
        ("OPUS", ".ogg", "OPUS"),
        ("PCM_16", ".ogg", "VORBIS"),
    ],
)
def test_the_depth_is_kept_where_the_format_allows(tmp_path, tones, source, ending, expected):
    write(tmp_path / f"a{ending}", Layout(RATE, 1, source), tones(1000))
    assert soundfile.info(tmp_path / f"a{ending}").subtype == expected


@pytest.mark.parametrize("ending", [".wav", ".flac", ".ogg", ".opus", ".mp3", ".m4a", ".caf"])
def test_tags_in_any_script_are_kept(tmp_path, tones, ending):
    tags = {"title": "Лекция 日本 é", "artist": "Zoë", "tracknumber": "3", "comment": "x" * 2000}
    write(tmp_path / f"a{ending}", Layout(RATE, 1, tags=tags), tones(5000))
    assert open_audio(tmp_path / f"a{ending}").layout.tags == tags


@pytest.mark.parametrize("ending", [".wav", ".aiff", ".caf", ".sph", ".flac"])
def test_an_oversized_tag_does_not_spoil_the_audio(tmp_path, tones, ending):
    write(tmp_path / f"a{ending}", Layout(RATE, 1, tags={"comment": "x" * 200_000}), tones(5000))
    assert len(read_audio(tmp_path / f"a{ending}")[0]) == 5000


def test_every_16_bit_value_survives(tmp_path):
    values = np.arange(-(2**15), 2**15, dtype=np.int16)
    write_audio(tmp_path / "a.wav", values, RATE)
    np.testing.assert_array_equal(soundfile.read(tmp_path / "a.wav", dtype="int16")[0], values)


def test_samples_are_rounded_to_the_nearest_value(tmp_path):
    write_audio(tmp_path / "a.wav", np.array([-0.4, 0.4, 0.6, -0.6]) / 2**15, RATE)
    assert soundfile.read(tmp_path / "a.wav", dtype="int16")[0].tolist() == [0, 0, 1, -1]


@pytest.mark.parametrize(
    "subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "ULAW", "ALAW", "FLOAT"]
)
def test_a_late_peak_scales_the_whole_file_down(tmp_path, tones, subtype):
    quiet, loud = tones(1000), 4 * tones(1000)
    with pytest.warns(UserWarning, match=r"scaled down by 6\.\d\d dB"):
        write(tmp_path / "a.wav", Layout(RATE, 1, subtype), quiet, loud)
    expected = np.concatenate([quiet, loud])[:, 0] / 2
    np.testing.assert_allclose(read_audio(tmp_path / "a.wav")[0], expected, atol=0.03)


@pytest.mark.parametrize("ending", [".mp3", ".m4a", ".ogg", ".opus"])
def test_lossy_outputs_leave_room_for_overshoot(tmp_path, tones, ending):
    with pytest.warns(UserWarning, match="scaled down"):
        write_audio(tmp_path / f"a{ending}", 3 * tones() * np.hanning(48_000)[:, None], RATE)
    assert 0.8 < np.abs(read_audio(tmp_path / f"a{ending}")[0]).max() < 1


def test_a_long_stream_is_not_held_in_memory(tmp_path, tones, monkeypatch):
    monkeypatch.setattr(writing, "_SPOOL_IN_MEMORY", 2**18)
    chunks = [tones(50_000)] * 60
    tracemalloc.start()
    write(tmp_path / "a.wav", Layout(RATE, 1), *chunks)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < sum(chunk.nbytes for chunk in chunks) / 4
    assert soundfile.info(tmp_path / "a.wav").frames == 3_000_000


def test_a_wav_too_large_for_32_bits_becomes_rf64(tmp_path, tones, monkeypatch):
    monkeypatch.setattr(writing, "_MAX_32_BIT_FILE", 2000)
    for n_samples, container in ((1000, "WAV"), (1001, "RF64")):
        write_audio(tmp_path / "a.wav", tones(n_samples), RATE)
        assert soundfile.info(tmp_path / "a.wav").format == container
    with pytest.raises(ValueError, match="AIFF cannot hold"):
        write_audio(tmp_path / "a.aiff", tones(1001), RATE)


@pytest.mark.slow
def test_a_minute_of_ogg_does_not_crash_the_encoder(tmp_path, tones):
    write_audio(tmp_path / "a.ogg", tones(60 * 48_000, 1, 48_000), 48_000)
    assert soundfile.info(tmp_path / "a.ogg").frames == 60 * 48_000


@pytest.mark.parametrize(
    ("name", "shape", "rate", "cause"),
    [
        ("a.opus", (100, 1), 44_100, "cannot hold 44100 Hz"),
        ("a.mp3", (100, 1), 96_000, "cannot hold 96000 Hz"),
        ("a.mp3", (100, 6), RATE, "cannot hold 6 channels"),
        ("a.flac", (100, 9), RATE, "cannot hold 9 channels"),
        ("a.flac", (0, 1), RATE, "cannot hold 0 samples"),
        ("a.avi", (100, 1), RATE, "end its name with"),
    ],
)
def test_a_refused_write_keeps_the_old_file(tmp_path, tones, name, shape, rate, cause):
    (tmp_path / name).write_bytes(b"old")
    with pytest.raises(ValueError, match=cause):
        write_audio(tmp_path / name, tones(*shape), rate)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_an_empty_wav_is_written_and_read(tmp_path):
    write_audio(tmp_path / "a.wav", np.zeros((0, 2)), RATE)
    assert read_audio(tmp_path / "a.wav")[0].shape == (0, 2)


@pytest.mark.parametrize("ending", [".wav", ".flac", ".ogg", ".opus", ".mp3", ".m4a", ".aiff"])
@pytest.mark.parametrize("missing_bytes", [20, 3000])
def test_a_disk_that_fills_keeps_the_old_file(tmp_path, tones, ending, missing_bytes):
    resource = pytest.importorskip("resource")
    path = tmp_path / f"a{ending}"
    write_audio(path, tones(), RATE)
    old = path.read_bytes()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(old) - missing_bytes, limits[1]))
    try:
        with pytest.raises(OSError, match=f"a{ending}"):
            write_audio(path, tones(), RATE)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [old]


@pytest.mark.parametrize("ending", [".mp3", ".m4a", ".opus"])
def test_clipped_sound_decodes_within_full_scale(tmp_path, ending):
    clipped = np.random.default_rng(0).normal(0, 3, 24_000).clip(-1, 1)
    with pytest.warns(UserWarning, match="scaled down"):
        write_audio(tmp_path / f"a{ending}", clipped, 48_000)
    assert 0.7 < np.abs(read_audio(tmp_path / f"a{ending}")[0]).max() <= 1


@pytest.mark.parametrize("n_channels", [1, 9])
def test_opus_does_not_end_with_a_click(tmp_path, n_channels):
    noise = np.random.default_rng(0).uniform(-0.1, 0.1, (24_000, n_channels))
    write_audio(tmp_path / "a.opus", noise, 48_000)
    decoded = open_audio(tmp_path / "a.opus").read()
    assert decoded.shape == noise.shape
    assert np.abs(decoded).max() < 0.3
