"""The computer's sound devices, through miniaudio: WASAPI, Core Audio or PulseAudio.

Only helper processes import this, so that a server that dies or hangs takes nothing with it.
"""

import re
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import miniaudio
import numpy as np
from miniaudio import Backend, ffi, lib

from demofx.core.errors import DemofxError

# Left to itself, miniaudio would end up playing into a device of its own that nobody hears.
_BACKENDS = [Backend.WASAPI, Backend.COREAUDIO, Backend.PULSEAUDIO]
_IS_MAC = miniaudio.is_backend_enabled(Backend.COREAUDIO)
_FLOATS = miniaudio.SampleFormat.FLOAT32
_OWN_CHANNEL_MAP = ffi.new("ma_channel[]", 256) if _IS_MAC else ffi.NULL  # blank asks for the device's
_MONITOR = ".monitor"  # PulseAudio's input for what an output plays has the output's id, and then this
_MAC_LOOPBACK = re.compile("BlackHole|Soundflower")

_INPUT_PERIOD_MS, _INPUT_PERIODS = 10, 30  # the periods are room for a late callback, and add no delay
# PulseAudio buffers just one period, and WASAPI three. Core Audio may take less at a time, and not say so.
_OUTPUT_PERIOD_MS = 20 if _IS_MAC else 50

_running: list[object] = []  # until the process ends: closing a device that has gone can hang


class Device(NamedTuple):
    name: str
    id: str
    raw_id: bytes  # miniaudio's own form
    is_default: bool
    is_output: bool

    @property
    def is_loopback(self) -> bool:
        return self.is_output or self.id.endswith(_MONITOR)


@contextmanager
def _explained(doing: str) -> Iterator[None]:
    try:
        yield
    except miniaudio.MiniaudioError as error:
        code = error.args[-1]
        if code == lib.MA_NO_BACKEND:
            raise DemofxError(
                "no sound server answers; Linux needs PipeWire or PulseAudio, and libpulse0"
            ) from None
        names = (name for name in dir(lib) if name.startswith("MA_") and getattr(lib, name) == code)
        reason = next(names, str(code)).removeprefix("MA_").replace("_", " ").lower()
        raise DemofxError(f"cannot {doing}: {reason}") from None


def _configurable(kind: type, is_loopback: bool = False) -> Any:
    """One of miniaudio's device classes, with two settings that the C library has and they do not offer."""

    class Configured(kind):  # type: ignore[misc]
        def _make_context(self, *arguments: Any) -> Any:  # called just before the settings are used
            self._devconfig.playback.pChannelMap = self._devconfig.capture.pChannelMap = _OWN_CHANNEL_MAP
            if is_loopback:
                self._devconfig.deviceType = lib.ma_device_type_loopback
            return super()._make_context(*arguments)

    return Configured


def _start(device: Any, callback: Callable[[Any], Any]) -> None:
    def calls() -> Generator[Any, Any, None]:
        given = yield
        while True:
            given = yield callback(given)

    next(generator := calls())
    device.start(generator)
    _running.append(device)


def _raw_id(device: Device) -> Any:
    ffi.memmove(pointer := ffi.new("ma_device_id*"), device.raw_id, len(device.raw_id))
    return pointer


class AudioSystem:
    def __init__(self) -> None:
        with _explained("reach the sound system"):
            self._devices = miniaudio.Devices(_BACKENDS)
        self._backend = Backend(self._devices._context.backend)

    def _device(self, info: Any, is_output: bool) -> Device:
        raw_id = bytes(ffi.buffer(ffi.addressof(info.id)))
        text_id = raw_id.decode("utf-16-le" if self._backend is Backend.WASAPI else "utf-8", "replace")
        name = ffi.string(info.name).decode(errors="replace")
        return Device(name, text_id.partition("\0")[0], raw_id, bool(info.isDefault), is_output)

    def devices(self) -> list[Device]:
        """miniaudio's own list leaves out which are the defaults, and opens every device."""
        outputs, inputs = (ffi.new("ma_device_info**") for _ in range(2))
        output_count, input_count = (ffi.new("ma_uint32*") for _ in range(2))
        context = self._devices._context
        with _explained("list the sound devices"):
            if code := lib.ma_context_get_devices(context, outputs, output_count, inputs, input_count):
                raise miniaudio.MiniaudioError(code)
        return [
            *(self._device(outputs[0][index], is_output=True) for index in range(output_count[0])),
            *(self._device(inputs[0][index], is_output=False) for index in range(input_count[0])),
        ]

    def inputs(self) -> dict[str, Device]:
        """The inputs by name, with the id where two have one name. Windows can record any output too."""
        found = [
            device for device in self.devices() if not device.is_output or self._backend is Backend.WASAPI
        ]
        uses = Counter(device.name for device in found)
        return {
            device.name if uses[device.name] == 1 else f"{device.name} ({device.id})": device
            for device in found
        }

    def microphone(self) -> Device | None:
        """The default microphone, if there is one.

        With none, PulseAudio's default input is what the speakers play.
        """
        return next(
            (device for device in self.devices() if device.is_default and not device.is_loopback), None
        )

    def loopback(self) -> Device | None:
        """The input that hears what the computer plays."""
        output, inputs = self.default_output(), (device for device in self.devices() if not device.is_output)
        if self._backend is Backend.WASAPI:
            return output
        if _IS_MAC:  # an output's own inputs are a USB interface's microphones
            return next((device for device in inputs if _MAC_LOOPBACK.search(device.name)), None)
        return next((device for device in inputs if output and device.id == output.id + _MONITOR), None)

    @property
    def loopback_advice(self) -> str:
        return "macOS needs a loopback device such as BlackHole" if _IS_MAC else "there is no default output"

    def default_output(self) -> Device | None:
        return next((device for device in self.devices() if device.is_output and device.is_default), None)

    def channels_for(self, device: Device) -> int:
        """miniaudio mixes by the channels' places. A Mac's "discrete" ones have none, and would be silent.

        So there a device is opened with all that it has, which are then passed straight through.
        """
        if not _IS_MAC:
            return 2
        kind = lib.ma_device_type_playback if device.is_output else lib.ma_device_type_capture
        info = ffi.new("ma_device_info*")
        lib.ma_context_get_device_info(self._devices._context, kind, _raw_id(device), info)
        return int(info.nativeDataFormats[0].channels or 2)

    def record(self, source: Device, rate: int, take: Callable[[bytes], None]) -> None:
        """From now on `take` gets stereo floats at that rate, on another thread."""
        channels = self.channels_for(source)

        def fold(samples: Any) -> None:
            frames = np.frombuffer(samples, "f4").reshape(-1, channels)
            sides = (frames[:, side % channels :: 2].sum(axis=1) for side in (0, 1))
            take(np.column_stack([*sides]).tobytes())

        kind = _configurable(miniaudio.CaptureDevice, is_loopback=source.is_output)
        with _explained(f"open {source.name}"):
            timing = rate, _INPUT_PERIOD_MS, _raw_id(source), _INPUT_PERIODS
            _start(kind(_FLOATS, channels, *timing, _BACKENDS, app_name="demofx"), fold)


class Output:
    """The default output, at its own rate."""

    def __init__(self, system: AudioSystem) -> None:
        if not (opened := system.default_output()):
            raise DemofxError("there is no sound output")
        self.name, self._id = opened.name, opened.id
        self._system, self._channels = system, system.channels_for(opened)
        with _explained(f"open {self.name}"):
            self._device = _configurable(miniaudio.PlaybackDevice)(
                _FLOATS, self._channels, 0, _OUTPUT_PERIOD_MS, backends=_BACKENDS, app_name="demofx"
            )
        self.rate = int(self._device._device.sampleRate)

    def start(self, give: Callable[[int], bytes]) -> None:
        """Starts playing.

        On another thread, `give` is asked for so many stereo samples; what it leaves out is silence.
        """

        def spread(count: int) -> bytes:
            stereo = np.frombuffer(give(count), "f4").reshape(-1, 2)
            if self._channels == 1:
                return bytes(stereo.mean(axis=1))
            frames = np.zeros((len(stereo), self._channels), "f4")
            frames[:, :2] = stereo
            return frames.tobytes()

        with _explained(f"start {self.name}"):
            _start(self._device, spread)

    @property
    def needs_opening_again(self) -> bool:
        """The sound follows the default by itself, but on a Mac it would keep the old one's channels."""
        default = self._system.default_output() if _IS_MAC else None
        return default is not None and default.id != self._id
