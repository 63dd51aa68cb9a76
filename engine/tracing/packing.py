"""Recordings and traces as bytes: JSON by position, with exact numbers, compressed."""

from compression import zstd
from decimal import Decimal
from typing import Any

import msgspec

from engine.spares import Spares
from engine.tracing.events import Trace
from engine.tracing.recording import Recording

_encode = msgspec.json.Encoder(decimal_format="number").encode
_compressors = Spares(lambda: zstd.ZstdCompressor(level=1))
_recordings = msgspec.json.Decoder(Recording, float_hook=Decimal)
_results = msgspec.json.Decoder(dict[str, Any] | None, float_hook=Decimal)
_traces = msgspec.json.Decoder(Trace, float_hook=Decimal)


def pack(value: Recording | Trace) -> bytes:
    text, compressor = _encode(value), _compressors.take()
    packed = compressor.compress(text, compressor.FLUSH_FRAME)
    _compressors.give_back(compressor)
    return packed


def unpack_recording(packed: bytes | memoryview) -> Recording:
    return _recordings.decode(zstd.decompress(packed))


def unpack_result(recording: Recording) -> dict[str, Any] | None:
    result: dict[str, Any] | None = _results.decode(recording.result)
    return result


def unpack_trace(packed: bytes | memoryview) -> Trace:
    return _traces.decode(zstd.decompress(packed))
