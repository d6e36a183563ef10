"""Turns the engine's dataclasses into arrays named by path, such as `popular.biases.films`, and back."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
from scipy.sparse import csr_array

Arrays = dict[str, np.ndarray]

_CSR_PARTS = ("data", "indices", "indptr", "shape")


def flatten(value: Any, path: str) -> Arrays:
    if isinstance(value, tuple) and all(map(is_dataclass, value)):
        return _flatten_each(value, path)
    if is_dataclass(value):
        names = [field.name for field in fields(value)]
    elif isinstance(value, csr_array):
        names = list(_CSR_PARTS)
    else:
        return {path: np.asarray(value)}
    arrays: Arrays = {}
    for name in names:
        arrays |= flatten(getattr(value, name), f"{path}.{name}")
    return arrays


def _flatten_each(parts: tuple[Any, ...], path: str) -> Arrays:
    """A tuple holds subclasses of one class, and they go by their names."""
    arrays = {path: np.array([type(part).__name__ for part in parts], str)}
    for part in parts:
        arrays |= flatten(part, f"{path}.{type(part).__name__}")
    return arrays


def restore(kind: Any, path: str, arrays: Arrays) -> Any:
    """Undo `flatten`. Arrays are not copied, so memory-mapped ones stay shared between processes."""
    if kind is np.ndarray:
        return arrays[path]
    if kind is csr_array:
        *parts, shape = (arrays[f"{path}.{name}"] for name in _CSR_PARTS)
        return csr_array(tuple(parts), tuple(shape))
    if get_origin(kind) is tuple:
        kinds = {own.__name__: own for own in get_args(kind)[0].__subclasses__()}
        return tuple(restore(kinds[name], f"{path}.{name}", arrays) for name in arrays[path].tolist())
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(*(restore(hints[field.name], f"{path}.{field.name}", arrays) for field in fields(kind)))
    return arrays[path].item()


def without_copies(arrays: Arrays) -> Arrays:
    """Keep equal arrays once. One more, `copies`, pairs each dropped path with the path that was kept."""
    kept: Arrays = {}
    copies = []
    for path, array in arrays.items():
        for original, other in kept.items():
            if other.dtype == array.dtype and np.array_equal(other, array):
                copies.append((path, original))
                break
        else:
            kept[path] = array
    return kept | {"copies": np.array(copies, str)}


def with_copies(arrays: Mapping[str, np.ndarray]) -> Arrays:
    stored = dict(arrays)
    return stored | {path: stored[original] for path, original in stored["copies"].tolist()}
