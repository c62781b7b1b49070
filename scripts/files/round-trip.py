"""Checks that NumPy, safetensors and onnx read back equal what omtensor writes: every dtype, from strided views too.

    npm run build && python scripts/files/round-trip.py
"""

import json
import subprocess
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import onnx
import safetensors
from safetensors.numpy import save

from samples import ALL_DTYPES, NARROW_FLOATS, NUMPY_DTYPES, SAFETENSORS_DTYPES, describe, sample

# write-views.js takes the same views under the same names.
VIEWS = {
    "dense": lambda array: array,
    "transposed": lambda array: array.transpose(2, 0, 1),
    "sliced": lambda array: array[::-1, 1:4, ::3],
    "broadcast": lambda array: np.broadcast_to(array[0, 0], (3, 7)),
    "scalar": lambda array: array[1, 2, 3, ...],
    "empty": lambda array: array[:, :0],
}
METADATA = {"format": "pt", "note": 'caf\u00e9 "quoted"\n'}


def read_npy(stem):
    return {view: np.load(f"{stem}-{view}.npy") for view in VIEWS}


def read_npz(path):
    with zipfile.ZipFile(path) as archive:
        assert archive.testzip() is None
        assert json.loads(archive.comment) == {"__metadata__": METADATA}
    with np.load(path) as arrays:
        assert arrays.files == list(VIEWS)
        return dict(arrays)


def read_safetensors(path, dtype, kind):
    with safetensors.safe_open(path, "np") as file:
        assert file.metadata() == METADATA
        if dtype not in NARROW_FLOATS:
            return {view: file.get_tensor(view) for view in file.keys()}
    # The NumPy loader lacks the narrow floats. The library still parses the file, and names the dtype.
    [(_, reference)] = safetensors.deserialize(save({"x": np.zeros(1, kind)}))
    entries = dict(safetensors.deserialize(Path(path).read_bytes()))
    assert {entry["dtype"] for entry in entries.values()} == {reference["dtype"]}
    return {view: np.frombuffer(entry["data"], kind).reshape(entry["shape"]) for view, entry in entries.items()}


def read_pb(stem):
    arrays = {}
    for view in VIEWS:
        proto = onnx.load_tensor(f"{stem}-{view}.pb")
        onnx.checker.check_tensor(proto)
        assert proto.name == view
        assert {entry.key: entry.value for entry in proto.metadata_props} == METADATA
        arrays[view] = onnx.numpy_helper.to_array(proto)
    return arrays


def read_all(stem, dtype, kind):
    if dtype in NUMPY_DTYPES:
        yield "npy", read_npy(stem)
        yield "npz", read_npz(f"{stem}.npz")
        yield "deflated npz", read_npz(f"{stem}-deflated.npz")
    if dtype in SAFETENSORS_DTYPES:
        yield "safetensors", read_safetensors(f"{stem}.safetensors", dtype, kind)
    yield "pb", read_pb(stem)


def main():
    arrays = {dtype: sample(dtype, (3, 5, 7)) for dtype in ALL_DTYPES}
    samples = [
        {**describe(dtype, array), "numpy": dtype in NUMPY_DTYPES, "safetensors": dtype in SAFETENSORS_DTYPES}
        for dtype, array in arrays.items()
    ]
    checked = 0
    with tempfile.TemporaryDirectory() as folder:
        job = json.dumps({"folder": folder, "metadata": METADATA, "samples": samples})
        subprocess.run(["node", Path(__file__).with_name("write-views.js")], input=job, text=True, check=True)
        for dtype, array in arrays.items():
            for format_name, read in read_all(Path(folder, dtype), dtype, array.dtype):
                for view, take in VIEWS.items():
                    where = f"{dtype}, {view}, {format_name}"
                    assert dtype == "string" or read[view].dtype == array.dtype, where
                    assert describe(dtype, read[view]) == describe(dtype, take(array)), where
                    checked += 1
    versions = ", ".join(f"{module.__name__} {module.__version__}" for module in (np, safetensors, onnx))
    print(f"{checked} tensors of {len(arrays)} dtypes read back equal with {versions}")


main()
