# REQUIRES: onnx
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""--precision and --weights round only on request, and --check then measures the error."""

import json
from pathlib import Path

import numpy as np
from driver import call, normal, refusal, run
from machines import list_processors, print_plan, run_on
from models import build, node, save


def to_bf16(x):
    bits = x.view(np.uint32)
    return ((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000).view(np.float32).astype(float)


x, w = normal(21, 1100), normal(1100, 70)
path = save(build([node("MatMul", ["x", "w"], ["y"])], {"x": x}, ["y"], {"w": w}))
exact = x.astype(float) @ w

rounded = to_bf16(x) @ to_bf16(w)
for cpu in list_processors():
    got = run_on(cpu, path, {"x": x}, "y", exact.astype(np.float32), "--precision=bf16")
    assert np.all(abs(got - rounded) < 1e-6 * (abs(x) @ abs(w))), cpu
if "znver4" in list_processors():
    assert "avx512_bf16" in print_plan("znver4", path, "--precision=bf16")

errors = {
    "--precision=bf16": (1e-3, 4e-3),
    "--weights=int8": (3e-3, 7e-3),
    "--weights=int4": (0.06, 0.1),
}
for flag, (least, most) in errors.items():
    got = run(path, {"x": x}, ["y"], flag)["y"]
    error = np.linalg.norm(got - exact) / np.linalg.norm(exact)
    assert least < error < most, (flag, error)
    command = ["gk-run", path, "--input=x=in0.npy", flag, "--check"]
    np.testing.assert_allclose(json.loads(call(*command, "--json"))["errors"], [error], rtol=1e-3)
    assert f"check: 'y' has a relative error of {error:.1e}" in call(*command)
    assert "differs from the interpreter" in refusal(*command, "--rtol=1e-6", "--atol=1e-6")
assert "every result agrees" in call("gk-run", path, "--check")
assert "tensor<3x140x32xi32>" in print_plan("native", path, "--weights=int4")

# The primitive is rounded too.
Path(
    "primitive.mlir"
).write_text(f"""func.func @f(%x: tensor<2x3x1100xf32>) -> tensor<2x3x70xf32> {{
  %w = gk.constant dense<"0x{w.tobytes().hex()}"> : tensor<1100x70xf32>
  %both = gk.broadcast_to %w : tensor<1100x70xf32> -> tensor<2x1100x70xf32>
  %y = gk.matmul %x, %both : tensor<2x3x1100xf32>, tensor<2x1100x70xf32> -> tensor<2x3x70xf32>
  return %y : tensor<2x3x70xf32>
}}""")
for flag, (least, most) in errors.items():
    (error,) = json.loads(call("gk-run", "primitive.mlir", flag, "--check", "--json"))["errors"]
    assert least < error < most, (flag, error)

# Each block has one huge weight, beside which the others vanish. Only those meet an input.
w[::32], x[:, ::32] = 1e4, 0
save(build([node("MatMul", ["x", "w"], ["y"])], {"x": x}, ["y"], {"w": w}))
np.save("x.npy", x)
assert "little of it is left" in refusal(
    "gk-run", path, "--input=x=x.npy", "--weights=int4", "--check"
)
assert "must be int8 or int4" in refusal("gk-run", path, "--weights=int3")
assert "must be f32 or bf16" in refusal("gk-run", path, "--precision=f16")
