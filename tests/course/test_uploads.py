import base64
import re
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
import soundfile

from sepkit import course
from sepkit.course.uploads import RecordingPanel, output_path, uploaded_file

MARKUP_NAME = "<i>$a$ & b.wav"


@pytest.fixture
def panel(shell, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    controls = {
        "method": course.choice("method", ["multiband"]),
        "max_attenuation_db": course.slider("limit", [0, 20], 20),
    }
    panel = RecordingPanel(lambda noisy, rate, **_: print(len(noisy), rate, noisy.any()), controls)
    panel.show()
    yield panel
    panel.folder.cleanup()


def upload(panel, name, content):
    file = {"name": name, "type": "", "size": len(content), "content": memoryview(content)}
    panel.upload.value = (file | {"last_modified": datetime.now(UTC)},)


def write_antiphase_stereo(seconds):
    left = np.random.default_rng(0).normal(0, 0.1, round(seconds * 22050))
    soundfile.write("stereo.wav", np.stack([left, -left], axis=1), 22050)
    return Path("stereo.wav").read_bytes()


def test_both_forms_of_the_upload_widget_are_read():
    seven = {"a.wav": {"metadata": {"name": "a.wav"}, "content": b"RIFF"}}
    eight = ({"name": "a.wav", "content": memoryview(b"RIFF")},)
    assert uploaded_file(seven) == uploaded_file(eight) == ("a.wav", b"RIFF")


def test_an_upload_is_previewed_and_then_cleaned_whole(panel):
    upload(panel, MARKUP_NAME, write_antiphase_stereo(7))
    assert f"{6 * 22050} 22050 True" in panel.panel.output.value
    assert "&lt;i&gt;$a$ &amp; b.wav" in panel.message.value
    panel.button.click()
    panel.button.click()
    first, second = sorted(Path("cleaned").iterdir())
    assert soundfile.read(first)[0].shape == (7 * 22050, 2)
    assert (
        base64.b64decode(re.search(r'base64,([^"]*)', panel.message.value)[1])
        == second.read_bytes()
    )


def test_a_typed_path_may_be_quoted(panel):
    write_antiphase_stereo(1)
    panel.typed.value = ' "stereo.wav" '
    assert "22050 22050" in panel.panel.output.value
    panel.typed.value = "nowhere.wav"
    assert "nowhere.wav: " in panel.message.value


@pytest.mark.parametrize("content", [b"", b"just some text" * 20, None])
def test_a_bad_upload_is_named_as_text_and_changes_nothing(panel, content):
    before = panel.panel.output.value
    upload(panel, MARKUP_NAME, write_antiphase_stereo(0) if content is None else content)
    assert panel.message.value.startswith("<b>&lt;i&gt;")
    assert panel.panel.output.value == before


@pytest.mark.parametrize("name", ["../../up.wav", "C:\\a\\b.wav", "a" * 400, "", "a:b*.wav"])
def test_the_result_stays_in_its_folder(name):
    path = output_path(name, "whle")
    assert path.parent == Path("cleaned")
    assert re.fullmatch(r"[\w -]{0,60}\.wav", path.name)
