"""Writes test/io/fixtures.jsonl: small files from NumPy, safetensors and onnx, each with the tensors it holds.

    python scripts/files/make-fixtures.py

A `canonical` file is one that omtensor must also write, byte for byte.
"""

import base64
import io
import json
import zipfile
from pathlib import Path
from unittest import mock

import numpy as np
import onnx
from safetensors.numpy import save

from samples import ALL_DTYPES, NUMPY_DTYPES, SAFETENSORS_DTYPES, describe, sample

SHAPE = (3, 1, 3)


class Unseekable(io.BytesIO):
    """Makes zipfile stream its entries: sizes follow the data."""

    def seek(self, *_):
        raise OSError


def written(write, stream=io.BytesIO):
    file = stream()
    write(file)
    return file.getvalue()


def npy(array, version=None):
    return written(lambda file: np.lib.format.write_array(file, array, version))


def fixture(file, data, tensors, **traits):
    described = [{"name": name, **describe(dtype, array)} for name, dtype, array in tensors]
    return {"file": file, **traits, "tensors": described, "base64": base64.b64encode(data).decode()}


def lone(file, data, dtype, array, **traits):
    return fixture(file, data, [("arr_0", dtype, array)], **traits)


def npy_fixtures():
    for dtype in NUMPY_DTYPES:
        array = sample(dtype, SHAPE)
        yield lone(f"{dtype}.npy", npy(array), dtype, array, canonical=True)
        turned = np.asfortranarray(array.byteswap().view(array.dtype.newbyteorder(">")))
        yield lone(f"{dtype}-big-endian-fortran.npy", npy(turned), dtype, array)
    for label, shape in {"scalar": (), "vector": (3,), "empty": (2, 0, 3)}.items():
        array = sample("float32", shape)
        yield lone(f"{label}.npy", npy(array), "float32", array, canonical=True)
    array = sample("int16", SHAPE)
    for major in (2, 3):
        yield lone(f"version-{major}.npy", npy(array, (major, 0)), "int16", array)
    words = sample("string", SHAPE)
    yield lone("byte-strings.npy", npy(np.char.encode(words, "utf-8")), "string", words)


def npz_fixtures():
    tensors = [(name, dtype, sample(dtype, SHAPE)) for name, dtype in [("2", "int64"), ("\u00e9/1", "string"), ("0", "bool")]]
    arrays = {name: array for name, _, array in tensors}
    for label, write in {"stored": np.savez, "deflated": np.savez_compressed}.items():
        yield fixture(f"{label}.npz", written(lambda file: write(file, **arrays)), tensors)
        yield fixture(f"{label}-streamed.npz", written(lambda file: write(file, **arrays), Unseekable), tensors)
        with mock.patch.object(zipfile, "ZIP64_LIMIT", 0):
            yield fixture(f"{label}-zip64.npz", written(lambda file: write(file, **arrays)), tensors)


def safetensors_fixtures():
    for dtype in SAFETENSORS_DTYPES:
        array = sample(dtype, SHAPE)
        metadata = {"format": "pt"}
        data = save({"x": array}, metadata)
        yield fixture(f"{dtype}.safetensors", data, [("x", dtype, array)], metadata=metadata, canonical=True)


def pb_fixtures():
    for dtype in ALL_DTYPES:
        array = sample(dtype, SHAPE)
        proto = onnx.numpy_helper.from_array(array.astype(object) if dtype == "string" else array)
        yield lone(f"{dtype}.pb", proto.SerializeToString(), dtype, array, canonical=True)
        if dtype == "string":
            continue
        typed = onnx.helper.make_tensor("x", proto.data_type, SHAPE, array, raw=False)
        onnx.helper.set_metadata_props(typed, {"unit": "m"})
        tensors = [("x", dtype, onnx.numpy_helper.to_array(typed))]
        yield fixture(f"{dtype}-typed.pb", typed.SerializeToString(), tensors, metadata={"unit": "m"})


fixtures = [*npy_fixtures(), *npz_fixtures(), *safetensors_fixtures(), *pb_fixtures()]
lines = "".join(json.dumps(entry, separators=(",", ":")) + "\n" for entry in fixtures)
(Path(__file__).parents[2] / "test/io/fixtures.jsonl").write_text(lines)
