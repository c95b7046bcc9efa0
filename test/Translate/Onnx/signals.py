# REQUIRES: onnx
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Windows, filter banks and Fourier transforms, against NumPy."""

import numpy as np
from driver import normal
from models import refuse_node, run_node
from numpy.testing import assert_allclose, assert_array_equal


def to_complex(x):
    return x[..., 0] + 1j * x[..., 1].astype(float) if x.shape[-1] == 2 else x[..., 0].astype(float)


def check(y, want):
    """The error is a few roundings of the largest number."""
    assert y.shape[:-1] == want.shape
    assert_allclose(to_complex(y), want, 0, 8 * np.finfo(y.dtype).eps * abs(want).max())


# Two factors, three, a prime, and a length that only the call knows.
x = normal(3, 400, 1)
check(run_node("DFT", [x], onesided=1)[0], np.fft.rfft(to_complex(x)))
x = normal(1, 3 << 13, 2).astype(float)
check(run_node("DFT", [x], inverse=1)[0], np.fft.ifft(to_complex(x)))
x = normal(8000, 2, 1)
check(run_node("DFT", [x, np.int64(8191)], axis=0)[0], np.fft.fft(to_complex(x), 8191, 0))
x = normal(2, 301, 2)
check(run_node("DFT", [x], inverse=1, onesided=1, dynamic=[0])[0], np.fft.irfft(to_complex(x)))

x, window = normal(2, 50, 1), normal(16)
frames = np.stack([to_complex(x)[:, start : start + 16] for start in range(0, 35, 5)], 1)
check(run_node("STFT", [x, np.int64(5), window], dynamic=[0])[0], np.fft.rfft(frames * window))
(y,) = run_node("STFT", [x[..., 0], np.int64(5), None, np.int64(16)], onesided=0)
check(y, np.fft.fft(frames))
(y,) = run_node("STFT", [x, np.int64(5), window], onesided=0)
check(y, np.fft.fft(frames * window))

# The high bins of a slow wave nearly cancel. Vocoders divide their parts to find a phase.
wave = np.float32(np.sin(np.arange(20_000) / 300) / 100 - 0.03).reshape(1, -1, 1)
(y,) = run_node("STFT", [wave, np.int64(5), np.float32(np.hanning(21)[:-1])])
assert y.any(-1).all()

size = np.int32(9)
assert_allclose(run_node("HannWindow", [size])[0], np.hanning(10)[:9], 0, 1e-7)
assert_allclose(run_node("BlackmanWindow", [size], periodic=0)[0], np.blackman(9), 0, 1e-7)
assert_allclose(run_node("HammingWindow", [size], periodic=0, opset=29)[0], np.hamming(9), 0, 1e-7)
assert_allclose(run_node("HammingWindow", [size])[0][0], 4 / 46, 1e-7)

# The steps start at 0, 427, 1114 and 2219 hertz, which lie in rows 0, 1, 4 and 9.
mel = [np.int32(2), np.int32(32), np.int32(8000), np.float32(0), np.float32(4000)]
want = np.transpose([np.interp(range(17), rows, [0, 1, 0]) for rows in ([0, 1, 4], [1, 4, 9])])
assert_array_equal(run_node("MelWeightMatrix", mel)[0], want.astype(np.float32))

refuse_node("DFT", [normal(2, 4, 3)], "whose last size should be 1 or 2")
refuse_node("DFT", [x], "the axis must not be the last", axis=2)
refuse_node("DFT", [normal(2, 4, 2)], "a one-sided transform needs a real input", onesided=1)
refuse_node("DFT", [x, np.int64(0)], "'dft_length' must be positive")
refuse_node("STFT", [x, np.int64(0), window], "must be positive")
refuse_node("STFT", [x, np.int64(1), window, np.int64(8)], "has shape (16), but should have (8)")
