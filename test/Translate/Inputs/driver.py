"""Runs the programs on arrays, in the current folder."""

import subprocess

import numpy as np

random = np.random.default_rng(0)


def normal(*shape):
    return random.standard_normal(shape).astype(np.float32)


def positive(*shape):
    """Values between 0.2 and 0.8."""
    return random.uniform(0.2, 0.8, shape).astype(np.float32)


def call(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{command[:3]} gave {done.returncode}: {done.stderr}"
    return done.stdout


def refusal(*command):
    """The first line of the error of a command that must refuse its input."""
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1, f"{command[:3]} gave {done.returncode}: {done.stderr}"
    return done.stderr.splitlines()[0]


def run(path, inputs, outputs, *flags):
    command = ["gk-run", path, *flags]
    for index, (name, value) in enumerate(inputs.items()):
        np.save(f"in{index}.npy", value)
        command.append(f"--input={name}=in{index}.npy")
    command += [f"--output={name}=out{index}.npy" for index, name in enumerate(outputs)]
    call(*command)
    return {name: np.load(f"out{index}.npy") for index, name in enumerate(outputs)}


def compare(results, expected):
    for name, want in expected.items():
        got = results[name]
        assert (got.dtype, got.shape) == (want.dtype, want.shape), (name, got, want)
        if want.dtype.kind in "fc":
            np.testing.assert_allclose(got, want, rtol=2e-5, atol=2e-6, err_msg=name)
        else:
            np.testing.assert_array_equal(got, want, err_msg=name)


def narrow(value):
    """References compute in double precision, for results in single."""
    value = np.asarray(value)
    return value.astype(
        {"float64": "float32", "complex128": "complex64"}.get(value.dtype.name, value.dtype)
    )
