"""Arrays and states as JSON values, exactly and without pickle."""

import base64
import math
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, NonNegativeInt

from cisim.aliases import Array
from cisim.core.algorithm import AnyAlgorithm, State
from cisim.core.run import END
from cisim.errors import Problem

MOST_READABLE = 5_000
"""Longer arrays of numbers are stored as bytes, which are far quicker to write and to read."""


class Packed(BaseModel):
    model_config = ConfigDict(extra="forbid")

    type: Literal["float64", "float32", "int64", "int32", "int8", "uint8", "uint64", "bool", "text"]
    shape: list[NonNegativeInt]
    values: list[Any] | str
    """The entries row by row: a list, or their little-endian bytes in base64."""


def pack(array: Array) -> Packed:
    values: list[Any] | str
    text = array.dtype.kind == "U"
    if text or (array.size <= MOST_READABLE and np.isfinite(array).all()):
        values = array.ravel().tolist()
    else:
        values = base64.b64encode(array.astype(array.dtype.newbyteorder("<")).tobytes()).decode()
    return Packed.model_validate({"type": "text" if text else array.dtype.name, "shape": array.shape, "values": values})


def unpack(packed: Packed) -> Array:
    try:
        dtype = np.dtype(str if packed.type == "text" else packed.type)
        if isinstance(packed.values, list):
            if None in packed.values:
                raise ValueError("an entry is null")
            return np.array(packed.values, dtype=dtype).reshape(packed.shape)
        content = base64.b64decode(packed.values, validate=True)
        return np.frombuffer(content, dtype.newbyteorder("<")).astype(dtype).reshape(packed.shape)
    except (ValueError, TypeError, OverflowError) as error:
        raise Problem(f"One of its arrays is damaged: {error}.") from error


def pack_state(state: State) -> dict[str, Any]:
    packed: dict[str, Any] = {}
    for name, value in vars(state).items():
        if isinstance(value, np.ndarray):
            packed[name] = pack(value).model_dump()
        elif isinstance(value, float) and not math.isfinite(value):
            packed[name] = str(value)
        else:
            packed[name] = value.item() if isinstance(value, np.generic) else value
    return packed


def unpack_state(packed: dict[str, Any], algorithm: AnyAlgorithm) -> State:
    """A stored state, refused unless it has the fields, types, shapes and indices that `algorithm` can work on."""
    state: State = algorithm.start()
    if packed.keys() != vars(state).keys():
        raise Problem(f"Its state lacks or adds {', '.join(sorted(packed.keys() ^ vars(state).keys()))[:80]}.")
    for name, model in vars(state).items():
        value = packed[name]
        if isinstance(model, np.ndarray):
            value = unpack(Packed.model_validate(value))
            fits = value.dtype == model.dtype
        elif isinstance(model, float):
            fits = value in ("inf", "-inf", "nan") or isinstance(value, float) or _is_count(value)
            value = float(value) if fits else value
        elif isinstance(model, bool | np.bool_ | str):
            fits = isinstance(value, str if isinstance(model, str) else bool)
        else:
            fits = _is_count(value)
        if not fits:
            raise Problem(f"The value of {name} in its state is damaged.")
        setattr(state, name, value)
    if not (state.position >= 0 and state.round >= 0 and algorithm.accepts(state)):
        raise Problem("Its state does not fit its parameters and data.")
    return state


def _is_count(value: object) -> bool:
    return type(value) is int and abs(value) < END
