"""Dataclasses with arrays as MessagePack, for the cache. Unlike a pickle, it can run no code."""

from typing import Any

import msgspec
import numpy as np

from samelight._types import Image


def encode(value: object) -> bytes:
    return msgspec.msgpack.encode(value, enc_hook=_from_array)


def decoder_for(kind: Any) -> "msgspec.msgpack.Decoder[Any]":
    return msgspec.msgpack.Decoder(kind, dec_hook=_to_array)


def _from_array(array: Image) -> tuple[str, tuple[int, ...], bytes]:
    return array.dtype.str, array.shape, array.tobytes()


def _to_array(_: type, record: tuple[str, list[int], bytes]) -> Image:
    dtype, shape, data = record
    return np.frombuffer(data, dtype).reshape(shape).copy()
