"""same-values.py UPSTREAM.mlir GK.mlir [SIZE...] checks that function @f of both files agrees.

The first goes through the stock mlir-opt and mlir-runner, and the second through gk-run. The sizes
stand for each `?` of the arguments in turn; the last one repeats.
"""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np

LOWERING = """
--convert-elementwise-to-linalg --one-shot-bufferize=bufferize-function-boundaries
--convert-linalg-to-loops --memref-expand --expand-strided-metadata --lower-affine
--convert-scf-to-cf --convert-math-to-llvm --convert-math-to-libm --arith-expand=include-bf16
--convert-to-llvm --reconcile-unrealized-casts
"""
TOLERANCES = {"f16": 2e-3, "f32": 1e-5, "f64": 1e-13}


def run(*command, stdin=None):
    return subprocess.run(
        command, input=stdin, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def dtype_of(element):
    if element == "i1":
        return np.dtype(bool)
    return np.dtype(element[0] + str(int(element.lstrip("fui")) // 8))


def make_input(shape, element, random):
    """Matrices hold ordinary numbers. Vectors, for elementwise ops, hold the awkward ones too."""
    dtype = dtype_of(element)
    if dtype.kind == "b":
        return random.integers(0, 2, shape).astype(bool)
    if dtype.kind == "f":
        awkward = [0, -0.0, 1, -1, 0.5, -2.5, 3, 300, -6e4, np.inf, -np.inf, np.nan]
        ordinary = random.normal(size=shape)
    else:
        limits = np.iinfo(dtype)
        awkward = [0, 1, limits.bits, limits.min, limits.max] + [-1] * (dtype.kind == "i")
        ordinary = random.integers(-2, 6, shape)
    values = np.asarray(ordinary).astype(dtype)
    if len(shape) != 1 or shape[0] < 100:
        return values
    return np.where(
        random.random(shape) < 0.7, random.choice(np.array(awkward, dtype), shape), values
    )


def define_argument(name, declared, values):
    element = declared.rsplit("x", 1)[-1]
    static = "".join(f"{size}x" for size in values.shape) + element
    literal = f'"0x{values.tobytes().hex()}"' if values.size else ""
    if element == "i1":
        literal = str(values.tolist()).lower()
    return f"""
      %{name}.static = arith.constant dense<{literal}> : tensor<{static}>
      %{name} = tensor.cast %{name}.static : tensor<{static}> to tensor<{declared}>"""


def print_bits(number, declared):
    element = declared.rsplit("x", 1)[-1]
    bits, wide = "i" + element.lstrip("fui"), declared.removesuffix(element) + "i64"
    dynamic = [axis for axis, size in enumerate(declared.split("x")) if size == "?"]
    sizes = [f"%size{number}.{axis}" for axis in dynamic]
    dims = "\n".join(
        f"{size}.axis = arith.constant {axis} : index\n"
        f"{size} = tensor.dim %r#{number}, {size}.axis : tensor<{declared}>"
        for size, axis in zip(sizes, dynamic)
    )
    to_bits = "builtin.unrealized_conversion_cast" if element[0] == "u" else "arith.bitcast"
    return f"""{dims}
      %empty{number} = tensor.empty({", ".join(sizes)}) : tensor<{wide}>
      %bits{number} = linalg.map ins(%r#{number} : tensor<{declared}>)
          outs(%empty{number} : tensor<{wide}>) (%x: {element}, %unused: i64) {{
        %bits = {to_bits} %x : {element} to {bits}
        %word = arith.{"bitcast" if bits == "i64" else "extui"} %bits : {bits} to i64
        linalg.yield %word : i64
      }}
      %any{number} = tensor.cast %bits{number} : tensor<{wide}> to tensor<*xi64>
      func.call @printMemrefI64(%any{number}) : (tensor<*xi64>) -> ()
    """


def run_upstream(text, arguments, results, inputs):
    def tensors(types):
        return ", ".join(f"tensor<{declared}>" for declared in types)

    names = [f"arg{number}" for number in range(len(arguments))]
    main = f"""
      func.func private @printMemrefI64(tensor<*xi64>)
      func.func @main() {{
        {"".join(map(define_argument, names, arguments, inputs))}
        %r:{len(results)} = func.call @f({", ".join("%" + name for name in names)})
            : ({tensors(arguments)}) -> ({tensors(results)})
        {"".join(print_bits(number, declared) for number, declared in enumerate(results))}
        return
      }}"""
    lowered = run("mlir-opt", *LOWERING.split(), stdin=text[: text.rindex("}")] + main + "}")
    folder = run("llvm-config", "--libdir").strip()
    libraries = f"--shared-libs={folder}/libmlir_runner_utils.so,{folder}/libmlir_c_runner_utils.so"
    printed = run("mlir-runner", "--entry-point-result=void", libraries, stdin=lowered)
    for declared, dump in zip(results, printed.split("Unranked Memref")[1:], strict=True):
        header, data = dump.split("data =")
        shape = [int(n) for n in re.findall(r"\d+", re.search(r"sizes = \[(.*?)\]", header)[1])]
        dtype = dtype_of(declared.rsplit("x", 1)[-1])
        # An empty memref prints a row all the same.
        words = np.array(re.findall(r"-?\d+", data) if all(shape) else [], np.int64)
        yield words.astype(f"u{dtype.itemsize}").view(dtype).reshape(shape)


def run_gk(path, inputs, result_count):
    options = []
    for number, values in enumerate(inputs):
        np.save(f"{path}.arg{number}.npy", values)
        options.append(f"--input=arg{number}={path}.arg{number}.npy")
    outputs = [f"{path}.result{number}.npy" for number in range(result_count)]
    options += [f"--output=result{number}={output}" for number, output in enumerate(outputs)]
    run("gk-run", path, *options)
    return [np.load(output) for output in outputs]


def main(upstream_path, gk_path, *sizes):
    text = run("mlir-opt", stdin=Path(upstream_path).read_text())
    signature = re.search(r"func.func @f\((.*?)\) -> (.*)", text)
    arguments, results = (re.findall(r"tensor<(.*?)>", part) for part in signature.groups())
    random, sizes, inputs = np.random.default_rng(0), list(sizes), []
    for declared in arguments:
        *shape, element = declared.split("x")
        shape = [n if n != "?" else sizes.pop(0) if len(sizes) > 1 else sizes[0] for n in shape]
        inputs.append(make_input([int(size) for size in shape], element, random))

    theirs = list(run_upstream(text, arguments, results, inputs))
    ours = run_gk(gk_path, inputs, len(results))
    for number, (declared, expected, got) in enumerate(zip(results, theirs, ours, strict=True)):
        name = f"result {number}, a tensor<{declared}>"
        assert expected.shape == got.shape, name
        if tolerance := TOLERANCES.get(declared.rsplit("x", 1)[-1]):
            np.testing.assert_allclose(got, expected, rtol=tolerance, atol=tolerance, err_msg=name)
        else:
            np.testing.assert_array_equal(got, expected, err_msg=name)


if __name__ == "__main__":
    main(*sys.argv[1:])
