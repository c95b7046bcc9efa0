"""Sends every kind of file that NumPy writes through gk-run, and compares what comes back."""

import subprocess

import numpy as np

TYPES = {
    "i1": "b1", "i8": "i1", "i16": "i2", "i32": "i4", "i64": "i8",
    "ui8": "u1", "ui16": "u2", "ui32": "u4", "ui64": "u8",
    "f16": "f2", "bf16": "V2", "f32": "f4", "f64": "f8",
    "complex<f32>": "c8", "complex<f64>": "c16",
}  # fmt: skip
rng = np.random.default_rng(0)


def make(code, shape):
    if code == "V2":
        return np.asarray(rng.integers(0, 0x7F00, shape, dtype=np.uint16)).view("V2")
    values = rng.integers(0, 2 if code == "b1" else 100, shape)
    return np.asarray(values * (1 + 2j) if code[0] == "c" else values).astype(code)


cases = []
for element, code in TYPES.items():
    array = make(code, (2, 3, 4))
    big = array.astype(array.dtype.newbyteorder(">"))
    cases += [(element, variant, (1, 0)) for variant in (array, big, np.asfortranarray(big))]
    cases += [(element, make(code, shape), (1, 0)) for shape in ((), (0,), (3, 0, 2))]
cases += [("f32", make("f4", (5, 2)).T, version) for version in ((1, 0), (2, 0), (3, 0))]

types, command = [], ["gk-run", "identity.mlir", "--guard-pages"]
for index, (element, array, version) in enumerate(cases):
    types.append(f"tensor<{''.join(f'{size}x' for size in array.shape)}{element}>")
    with open(f"in{index}.npy", "wb") as file:
        np.lib.format.write_array(file, array, version)
    command += [f"--input=arg{index}=in{index}.npy", f"--output=result{index}=out{index}.npy"]
values = [f"%x{index}" for index in range(len(cases))]
with open("identity.mlir", "w") as file:
    arguments = ", ".join(f"{value}: {type}" for value, type in zip(values, types))
    file.write(f"func.func @identity({arguments}) -> ({', '.join(types)}) {{\n")
    file.write(f"  return {', '.join(values)} : {', '.join(types)}\n}}\n")
subprocess.run(command, check=True)

for index, (_, array, _) in enumerate(cases):
    result, native = np.load(f"out{index}.npy"), array.astype(array.dtype.newbyteorder("="))
    assert (result.dtype, result.shape) == (native.dtype, native.shape), types[index]
    assert result.tobytes() == native.tobytes(), types[index]
print(len(cases), "arrays came back")
