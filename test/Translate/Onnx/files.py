# REQUIRES: onnx
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""External data: where it may lie, and what else may be in its place."""

import os
from pathlib import Path

from driver import compare, normal, refusal, run
from models import build, node, save
from onnx import TensorProto

x, w = normal(2, 3), normal(3, 5000)
data = b"abc" + w.tobytes()
OUTSIDE = "lies outside the model's folder"


def save_with(location, offset=3, path="inside/m.onnx"):
    model = build([node("MatMul", ["x", "w"], ["y"])], {"x": x}, ["y"])
    tensor = model.graph.initializer.add(name="w", dims=w.shape, data_type=TensorProto.FLOAT)
    tensor.data_location = TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value=location)
    tensor.external_data.add(key="offset", value=str(offset))
    return save(model, path)


def check(path):
    compare(run(path, {"x": x}, ["y"]), {"y": x @ w})


def make(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def link(path, target):
    make(path).unlink(missing_ok=True)
    path.symlink_to(os.path.relpath(target, path.parent))


def data_stays_in_the_folder():
    for path in "inside/weights/w.bin", "outside.bin":
        make(Path(path)).write_bytes(data)
    link(Path("inside/link.bin"), "outside.bin")
    check(save_with("weights/w.bin"))
    for command in (
        ["gk-run", "--output=y=inside/weights/w.bin"],
        ["gk-translate", "--import-onnx", "-o", "inside/weights/w.bin"],
        ["gk-compile", "--emit=expanded", "-o", "inside/weights/w.bin"],
    ):
        assert "this command reads it" in refusal(*command, "inside/m.onnx")
    assert Path("inside/weights/w.bin").read_bytes() == data
    for location in "../outside.bin", os.path.abspath("outside.bin"), "link.bin":
        assert OUTSIDE in refusal("gk-run", save_with(location))
    assert "cannot read its data file 'absent.bin'" in refusal("gk-run", save_with("absent.bin"))
    error = refusal("gk-run", save_with("weights/w.bin", 4))
    assert "runs past the end of 'weights/w.bin'" in error


def a_pointer_is_no_data():
    Path("inside/w.bin").write_text("version https://git-lfs.github.com/spec/v1\nsize 60003\n")
    assert "its data file 'w.bin' is a Git LFS pointer" in refusal("gk-run", save_with("w.bin"))


def a_download_cache_is_read(cache, shared):
    """Each file is a link to its repository's blob, which for `shared` files is a link too."""
    blobs = cache / "models--owner--name/blobs"
    snapshot = blobs.parent / "snapshots/1234/onnx"
    for name, digest in ("m.onnx", "aa11"), ("w.bin", "bb22"):
        link(snapshot / name, make(blobs / digest))
        if name in shared:
            link(blobs / digest, make(cache / "blobs" / digest[:2] / digest))
    (snapshot / "w.bin").write_bytes(data)
    path = save_with("w.bin", path=snapshot / "m.onnx")
    check(path)
    for place in blobs / "bb22", snapshot / "w.bin":
        link(place, "outside.bin")
        assert OUTSIDE in refusal("gk-run", path)


data_stays_in_the_folder()
a_pointer_is_no_data()
for index, shared in enumerate([[], ["w.bin"], ["m.onnx"], ["m.onnx", "w.bin"]]):
    a_download_cache_is_read(Path(f"cache{index}"), shared)
