"""Threads, forks, and other packages in the same process."""

import concurrent.futures
import os
import platform
import sys
import threading
import time

import graphkernel as gk
import numpy as np
import pytest

PROLOGUE = """
        import os, numpy as np
        def work():
            x = np.arange(1 << 20, dtype=np.float32)
            assert (gk.jit(lambda x: x + 1)(x) == x + 1).all()
        def count_threads():
            return len(os.listdir("/proc/self/task"))
"""
needs_two_cores = pytest.mark.skipif(
    len(os.sched_getaffinity(0)) < 2 or "OMP_NUM_THREADS" in os.environ, reason="one thread"
)


def test_many_threads_trace_call_and_print():
    total = gk.jit(lambda x: gk.sum(x * 2, axis=1), threads=4)

    def call(number):
        x = np.full((100 + number % 3, 2048), number, np.float32)
        assert number % 50 or "gk.kernel" in total.compile(x).ir("fused")
        return set(total(x))

    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        assert list(pool.map(call, range(400))) == [{4096 * number} for number in range(400)]


def test_a_call_releases_the_gil():
    x = np.ones((512, 512), np.float32)
    model = gk.jit(lambda x: x @ x, threads=1).compile(x)
    model(x)
    calls, interval = [], sys.getswitchinterval()
    caller = threading.Thread(target=lambda: [calls.append(model(x)[0, 0]) for _ in range(200)])
    # The caller now loses the GIL only where it gives it up.
    sys.setswitchinterval(1000)
    try:
        caller.start()
        time.sleep(0)
        seen = len(calls)
        caller.join()
    finally:
        sys.setswitchinterval(interval)
    assert seen < len(calls) == 200


@pytest.mark.parametrize("other", ["numpy", "torch"])
def test_forks_while_other_threads_work(run_python, other):
    pytest.importorskip(other)
    program = f"""
        import threading, {other}, graphkernel as gk
        def keep_working():
            while True:
                work()
        work()
        threading.Thread(target=keep_working, daemon=True).start()
        for _ in range(5):
            if not (child := os.fork()):
                work()
                os._exit(7)
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    """
    assert run_python(PROLOGUE + program).split() == ["7"] * 5


@needs_two_cores
def test_alone_it_has_its_own_threads_and_no_openmp(run_python):
    program = """
        import sys, graphkernel as gk
        before = count_threads()
        work()
        print(count_threads() > before, "torch" in sys.modules)
        print("libomp" in os.popen(f"readelf -d {gk._native.__file__}").read())
    """
    assert run_python(PROLOGUE + program).split() == ["True", "False", "False"]


@needs_two_cores
def test_beside_torch_it_uses_torchs_threads(run_python):
    pytest.importorskip("torch")
    program = """
        import graphkernel as gk, torch
        torch.set_num_threads(1)
        before = count_threads()
        work()
        print(count_threads() - before)
        torch.set_num_threads(2)
        torch.ones(1 << 20).exp()
        before = count_threads()
        work()
        print(count_threads() - before)
    """
    assert run_python(PROLOGUE + program).split() == ["0", "0"]


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize(
    ("other", "ones"), [("torch", "torch.ones(1 << 20)"), ("jax.numpy", "jax.numpy.ones(1 << 20)")]
)
def test_imports_in_either_order(run_python, other, ones, is_first):
    pytest.importorskip(other)
    steps = [
        "import graphkernel as gk, numpy; gk.jit(gk.exp)(numpy.ones(1 << 20))",
        f"import {other}; x = {ones} * 2",
    ]
    program = f"""
        {steps[not is_first]}
        {steps[is_first]}
        print(float(gk.jit(gk.sum)(x)), float(x.sum()))
    """
    assert run_python(program).split() == ["2097152.0"] * 2


@pytest.mark.parametrize("package", ["numpy", "torch"])
def test_memory_does_not_grow_with_the_sizes_seen(run_python, package):
    """Each size has a model, with a workspace and an output of 9 to 20 MB."""
    pytest.importorskip(package)
    program = f"""
        import graphkernel as gk, {package} as package
        def count_bytes():
            return int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGESIZE")
        x = package.ones((5200, 8), dtype=package.float32)
        function = gk.jit(lambda x, y: gk.cumsum(gk.cumsum(x @ y.T, 0)[::-1], 1))
        function(x[:9], x[:9])
        before = count_bytes()
        for length in range(2300, 5200, 128):
            function(x[:length], x[:1024])
        print(count_bytes() - before)
    """
    assert int(run_python(PROLOGUE + program)) < 200 << 20


@pytest.mark.skipif("site-packages" not in gk.__file__, reason="not installed from a wheel")
def test_the_wheel_carries_its_libraries(run_python):
    program = """
        import hashlib  # Python's own module loads libcrypto.
        before = set(open("/proc/self/maps").read().split())
        import graphkernel as gk
        work()
        for word in set(open("/proc/self/maps").read().split()) - before:
            if ".so" in word and "site-packages" not in word and "lib-dynload" not in word:
                print(os.path.basename(word).split(".")[0])
    """
    assert set(run_python(PROLOGUE + program).split()) <= {"libstdc++", "libgcc_s", "libz"}
    assert os.path.exists(os.path.join(os.path.dirname(gk.__file__), "licences/llvm-22-dev.txt"))


@pytest.mark.skipif(platform.machine() != "x86_64", reason="not x86")
def test_code_for_another_processor_raises(run_python):
    """No processor has both AMD's XOP and AVX-512."""
    program = """
        import graphkernel as gk
        for cpu in "bdver4", "skylake-avx512":
            try:
                gk.jit(gk.exp, cpu=cpu)(np.ones(1000, np.float32))
            except gk.Error as error:
                print(error)
    """
    assert "this processor lacks" in run_python(PROLOGUE + program)


@pytest.mark.parametrize("module", ["fractions", "torch"])
def test_a_traced_function_may_import(run_python, module):
    pytest.importorskip(module)
    program = f"""
        import graphkernel as gk
        @gk.jit
        def function(x):
            import {module}
            return x + len({module}.__name__)
        print(*(int(function(np.int64(0))) for _ in range(3)))
    """
    assert run_python(PROLOGUE + program).split() == [str(len(module))] * 3
