"""MLIR's element types as NumPy and DLPack know them. The extension calls both functions."""

import importlib
import re
from typing import Any

import numpy as np

# NumPy's name, and DLPack's DLDataTypeCode.
_STANDARD = {
    "i1": ("bool", 6),
    "f16": ("float16", 2),
    "f32": ("float32", 2),
    "f64": ("float64", 2),
    "complex<f32>": ("complex64", 5),
    "complex<f64>": ("complex128", 5),
}
# These are in ml_dtypes.
_NARROW = {
    "bf16": ("bfloat16", 4),
    "f8E3M4": ("float8_e3m4", 7),
    "f8E4M3": ("float8_e4m3", 8),
    "f8E4M3B11FNUZ": ("float8_e4m3b11fnuz", 9),
    "f8E4M3FN": ("float8_e4m3fn", 10),
    "f8E4M3FNUZ": ("float8_e4m3fnuz", 11),
    "f8E5M2": ("float8_e5m2", 12),
    "f8E5M2FNUZ": ("float8_e5m2fnuz", 13),
    "f8E8M0FNU": ("float8_e8m0fnu", 14),
}


def describe(element: str) -> tuple["np.dtype[Any]", int, bool]:
    """The dtype, DLPack's code, and whether integers of either sign fit."""
    if element in _NARROW:
        name, code = _NARROW[element]
        return np.dtype(getattr(importlib.import_module("ml_dtypes"), name)), code, False
    if element in _STANDARD:
        name, code = _STANDARD[element]
        return np.dtype(name), code, False
    if integer := re.fullmatch(r"([su]?)i(\d+)", "i64" if element == "index" else element):
        sign, bits = integer.groups()
        unsigned = sign == "u"
        return np.dtype(f"{'u' * unsigned}int{bits}"), int(unsigned), not sign
    raise TypeError(f"NumPy has no type for {element}")


def share(array: Any) -> object:  # noqa: ANN401
    """A DLPack capsule of the array's own memory."""
    try:
        return array.__dlpack__(max_version=(1, 1))
    except TypeError:
        # The array API added that argument in 2023.
        return array.__dlpack__()
