"""Turns the engine's dataclasses into named arrays and back.

Arrays are named after their class and field, so a part that several methods hold is stored once.
"""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, get_type_hints

import numpy as np
from scipy.sparse import csr_array

Part = TypeVar("Part")

_CSR_PARTS = ("data", "indices", "indptr", "shape")


def flatten(part: object) -> dict[str, np.ndarray]:
    arrays: dict[str, np.ndarray] = {}
    for field, kind in _field_types(type(part)).items():
        name, value = f"{type(part).__name__}.{field}", getattr(part, field)
        if is_dataclass(kind):
            arrays |= flatten(value)
        elif kind is csr_array:
            arrays |= {f"{name}.{piece}": np.asarray(getattr(value, piece)) for piece in _CSR_PARTS}
        else:
            arrays[name] = np.asarray(value)
    return arrays


def restore(part_type: type[Part], arrays: Mapping[str, np.ndarray]) -> Part:
    """Arrays are used as they are, so memory-mapped ones stay shared between processes."""
    values: dict[str, Any] = {}
    for field, kind in _field_types(part_type).items():
        name = f"{part_type.__name__}.{field}"
        if isinstance(kind, type) and is_dataclass(kind):
            values[field] = restore(kind, arrays)
        elif kind is csr_array:
            *pieces, shape = (arrays[f"{name}.{piece}"] for piece in _CSR_PARTS)
            values[field] = csr_array(tuple(pieces), tuple(shape))
        else:
            values[field] = arrays[name] if kind is np.ndarray else arrays[name].item()
    return part_type(**values)


def _field_types(part_type: Any) -> dict[str, Any]:
    hints = get_type_hints(part_type)
    return {field.name: hints[field.name] for field in fields(part_type)}
