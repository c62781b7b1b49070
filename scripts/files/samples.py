"""Arrays of every dtype, for the scripts beside this one. Needs numpy, ml_dtypes, safetensors and onnx."""

import ml_dtypes
import numpy as np

NUMPY_DTYPES = [
    "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
    "float16", "float32", "float64", "complex64", "complex128", "string",
]
NARROW_FLOATS = {
    "bfloat16": ml_dtypes.bfloat16,
    "float8e4m3fn": ml_dtypes.float8_e4m3fn,
    "float8e4m3fnuz": ml_dtypes.float8_e4m3fnuz,
    "float8e5m2": ml_dtypes.float8_e5m2,
    "float8e5m2fnuz": ml_dtypes.float8_e5m2fnuz,
}
FOUR_BIT = {"int4": (ml_dtypes.int4, -8), "uint4": (ml_dtypes.uint4, 0)}
SAFETENSORS_DTYPES = [name for name in NUMPY_DTYPES if name not in ("complex128", "string")] + list(NARROW_FLOATS)
ALL_DTYPES = NUMPY_DTYPES + list(NARROW_FLOATS) + list(FOUR_BIT)
WORDS = ["", "plain", "a\0b", "\ufeffmark", "\u00e9t\u00e9", "\u4e2d\u6587", "\U0001f600", " spaced ", "line\nbreak"]


def sample(dtype, shape, seed=1):
    """Random bit patterns, so NaN payloads, subnormals and the ends of each range all turn up."""
    rng = np.random.default_rng(seed)
    count = int(np.prod(shape, dtype=np.int64))
    if dtype == "string":
        return np.array([WORDS[index % len(WORDS)] for index in rng.permutation(count)], dtype=str).reshape(shape)
    if dtype == "bool":
        return rng.integers(0, 2, count).astype(bool).reshape(shape)
    if dtype in FOUR_BIT:
        kind, low = FOUR_BIT[dtype]
        return rng.integers(low, low + 16, count).astype(kind).reshape(shape)
    kind = np.dtype(NARROW_FLOATS.get(dtype, dtype))
    return np.frombuffer(rng.bytes(count * kind.itemsize), kind).reshape(shape)


def describe(dtype, array):
    """An array as JSON: `values` for strings and 4-bit integers, otherwise little-endian C-order `hex`."""
    head = {"dtype": dtype, "shape": list(array.shape)}
    if dtype == "string":
        return {**head, "values": array.ravel().tolist()}
    if dtype in FOUR_BIT:
        return {**head, "values": array.astype(np.int8).ravel().tolist()}
    little = array.byteswap() if array.dtype.byteorder == ">" else array
    return {**head, "hex": little.tobytes().hex()}
