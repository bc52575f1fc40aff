"""Python's values as the language's, and back."""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from isqs import v1

Floats: TypeAlias = NDArray[np.float64]
#: A plain string is a name: the path of a part or port, or an enum's value.
Argument: TypeAlias = "bool | np.bool_ | float | np.number[Any] | str | Sequence[float] | Floats"
#: None stands for what does not exist now, or is out of sight.
Reading: TypeAlias = "bool | float | str | Floats | None"


class Text(str):
    """A string that is a `Text` of the language, and not a name."""


def to_message(value: Argument) -> v1.Value:
    if isinstance(value, (bool, np.bool_)):
        return v1.Value(boolean=bool(value))
    if isinstance(value, str):
        return v1.Value(text=value) if isinstance(value, Text) else v1.Value(name=value)
    array = np.asarray(value)
    if array.ndim > 1 or array.dtype.kind not in "iuf":
        raise TypeError(f"{value!r} is not a number, a bool, a string or a vector of numbers")
    if array.ndim == 0:
        return v1.Value(number=float(array))
    return v1.Value(vector=v1.Value.Vector(elements=array.tolist()))


def from_message(value: v1.Value) -> Reading:
    if value.HasField("number"):
        return value.number
    if value.HasField("boolean"):
        return value.boolean
    if value.HasField("vector"):
        return np.array(value.vector.elements)
    if value.HasField("text"):
        return Text(value.text)
    return value.name if value.HasField("name") else None


def from_array(array: v1.Array) -> Floats:
    """A row for each part: one number, or a vector's elements."""
    numbers = np.frombuffer(array.doubles, dtype="<f8").astype(np.float64)
    return numbers.reshape(-1, array.size) if array.size else numbers


def to_setting(value: Argument) -> str:
    """As `--set` takes it. A string goes as it is, so that it can carry a unit."""
    if isinstance(value, str):
        return value
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        return str(int(value))
    message = to_message(value)
    if message.HasField("boolean"):
        return str(message.boolean).lower()
    return repr(list(message.vector.elements) if message.HasField("vector") else message.number)


def as_list(texts: Sequence[str]) -> list[str]:
    """A string is a sequence of strings too, and would be taken letter by letter."""
    return [texts] if isinstance(texts, str) else list(texts)


def flattened(arguments: Sequence[str | Sequence[str]]) -> list[str]:
    """Texts that were given one by one, or in a list."""
    return [text for argument in arguments for text in as_list(argument)]
