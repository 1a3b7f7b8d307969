import numpy as np
import pytest
import soundfile

from sepkit import enhance
from sepkit.audio import open_audio, read_audio
from sepkit.files import Settings, Span, enhance_file
from sepkit.files.plot import BeforeAndAfter

RATE = 8_000


@pytest.fixture
def source(tmp_path):
    time = np.arange(25 * RATE + 3)[:, None] / RATE
    audio = 0.3 * np.sin(2 * np.pi * time * [200, 330]) * (time % 1 > 0.5)
    audio += np.random.default_rng(0).normal(0, 0.03, audio.shape)
    with soundfile.SoundFile(tmp_path / "in.wav", "w", RATE, 2, "PCM_24") as file:
        file.title = "Лекция"
        file.write(audio)
    return tmp_path / "in.wav"


def test_a_file_gets_what_the_array_gets_and_the_residual_is_the_rest(source, tmp_path):
    steps, output, residual = [], tmp_path / "out.flac", tmp_path / "rest.wav"
    settings = Settings("wiener", max_attenuation_db=12)
    enhance_file(source, output, settings, residual=residual, progress=lambda *s: steps.append(s))
    noisy, clean, rest = (read_audio(path)[0] for path in (source, output, residual))
    np.testing.assert_allclose(
        clean, enhance(noisy, RATE, "wiener", max_attenuation_db=12), atol=1e-6
    )
    np.testing.assert_allclose(clean + rest, noisy, atol=1e-6)
    with soundfile.SoundFile(output) as file:
        assert (file.samplerate, file.subtype, file.title) == (RATE, "PCM_24", "Лекция")
    assert len(steps) > 2
    assert steps == sorted(steps)
    assert steps[-1] == (len(noisy) / RATE,) * 2


@pytest.mark.parametrize("span", [Span(0, 1), Span(12.5, 14), Span(24, 99)])
def test_a_preview_is_that_part_of_the_input(source, tmp_path, span):
    enhance_file(source, tmp_path / "o.wav", Settings("wiener", max_attenuation_db=0, preview=span))
    expected = read_audio(source)[0][slice(*span.samples(RATE))]
    np.testing.assert_array_equal(read_audio(tmp_path / "o.wav")[0], expected)


def test_a_short_preview_sounds_like_the_full_run(source, tmp_path):
    enhance_file(source, tmp_path / "o.wav", Settings("wiener", preview=Span(12.6, 12.9)))
    full = enhance(read_audio(source)[0], RATE, "wiener")[100_800:103_200]
    assert np.std(read_audio(tmp_path / "o.wav")[0] - full) < 0.05 * np.std(full)


def test_a_noise_file_is_brought_to_the_recordings_rate(source, tmp_path):
    soundfile.write(tmp_path / "n.wav", np.sin(np.arange(44_100) * 2 * np.pi / 100) / 2, 44_100)
    noise = Settings("nmf", noise=tmp_path / "n.wav").noise_sample(open_audio(source))
    assert (len(noise), np.abs(np.fft.rfft(noise[:, 0])).argmax()) == (RATE, 441)
    part = Settings("nmf", noise_from=Span(1, 1.5)).noise_sample(open_audio(source))
    np.testing.assert_array_equal(part, read_audio(source)[0][8_000:12_000])


def test_a_failure_part_way_leaves_nothing(source, tmp_path):
    def interrupt(done, _):
        if done > 10:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        settings, residual = Settings("wiener"), tmp_path / "r.wav"
        enhance_file(source, tmp_path / "o.wav", settings, residual=residual, progress=interrupt)
    assert list(tmp_path.iterdir()) == [source]


def test_the_picture_is_bounded_and_ignores_the_chunking():
    time = np.arange(40 * RATE)[:, None] / RATE
    audio = np.sin(2 * np.pi * np.where(time < 10, 1000, 2000) * time)
    pictures = [BeforeAndAfter(RATE), BeforeAndAfter(RATE)]
    for picture, n_chunks in zip(pictures, (3, 1301), strict=True):
        for chunk in np.array_split(audio, n_chunks):
            picture.add(chunk, chunk / 10)
    before, after = pictures[0].decibels()
    np.testing.assert_allclose(pictures[1].decibels(), [before, after], atol=1e-3)
    assert 1024 <= before.shape[1] <= 2048
    assert np.mean(before.argmax(axis=0) == 32) == pytest.approx(0.25, abs=0.005)
    assert (before.max(), after.max()) == pytest.approx((0, -20), abs=1e-3)
