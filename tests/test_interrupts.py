import signal
from contextlib import suppress

import numpy as np
import pytest

from sepkit.audio import decoding, read_audio, write_audio
from sepkit.interrupts import on_signal, signals_held


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_outlives_code_that_swallows_exceptions(number):
    before = signal.signal(number, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), signals_held(), suppress(BaseException):
            signal.raise_signal(number)
        assert signal.getsignal(number) is signal.default_int_handler
    finally:
        signal.signal(number, before)


def test_ctrl_c_stops_a_decoder_that_swallows_it(tmp_path, monkeypatch):
    write_audio(tmp_path / "a.m4a", np.zeros(48_000), 48_000)
    form = decoding._form

    def swallowing(frame):
        with suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
        return form(frame)

    monkeypatch.setattr(decoding, "_form", swallowing)
    with on_signal(signal.SIGINT, interrupt), pytest.raises(KeyboardInterrupt):
        read_audio(tmp_path / "a.m4a")


def interrupt(number):
    raise KeyboardInterrupt
