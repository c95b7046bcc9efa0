"""Saved models, and the cache that holds them."""

import os
import signal
import subprocess
import sys

import graphkernel as gk
import numpy as np
import pytest
from numpy.testing import assert_array_equal

X = np.arange(600, dtype=np.int32).reshape(2, 300)


def make_graph(seed, count=300):
    """It adds a weight of `count` numbers, which go up from `seed`, to its input."""
    weight, tensor = np.arange(seed, seed + count, dtype="<i4"), f"tensor<{count}xi32>"
    return f"""func.func @main(%x: tensor<?x{count}xi32>) -> tensor<?x{count}xi32> {{
      %w = gk.constant dense_resource<w> : {tensor}
      %y = gk.bias_add %x, %w axis 1 : tensor<?x{count}xi32>, {tensor} -> tensor<?x{count}xi32>
      return %y : tensor<?x{count}xi32>
    }}
    {{-# dialect_resources: {{builtin: {{w: "0x04000000{weight.tobytes().hex()}"}}}} #-}}"""


def check(model, seed):
    assert_array_equal(model(X), X + np.arange(seed, seed + 300))


def test_a_saved_model_is_the_same(tmp_path):
    model = gk.compile(make_graph(1))
    model.save(tmp_path / "model.gkm")
    loaded = gk.load(tmp_path / "model.gkm", threads=1)
    check(loaded, 1)
    assert (loaded.inputs, loaded.outputs) == (model.inputs, model.outputs)
    assert loaded.explain() == model.explain()
    with pytest.raises(gk.Error, match="has no graph"):
        loaded.ir()


def test_a_model_outlives_its_file(tmp_path):
    path = tmp_path / "model.gkm"
    gk.compile(make_graph(1)).save(path)
    first = gk.load(path)
    first.save(path)
    gk.compile(make_graph(2)).save(path)
    second = gk.load(path)
    path.unlink()
    check(first, 1)
    check(second, 2)


def test_a_traced_update_is_saved(tmp_path):
    def update(x):
        x += 1

    gk.jit(update).compile(X).save(tmp_path / "update.gkm")
    x = X.copy()
    assert gk.load(tmp_path / "update.gkm")(x) is x
    assert_array_equal(x, X + 1)


def test_paths_that_fail(tmp_path):
    with pytest.raises(gk.Error, match="absent: cannot read"):
        gk.load(tmp_path / "absent")
    with pytest.raises(gk.Error, match="cannot write"):
        gk.compile(make_graph(1)).save(tmp_path / "absent/model.gkm")


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.delenv("GK_CACHE_MB")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache/graphkernel/compiled"


def list_entries(cache):
    """A file that is written again gets another number."""
    return {path: path.stat().st_ino for path in cache.iterdir()}


def test_an_entry_is_used_again(cache, run_python, tmp_path):
    (tmp_path / "graph.mlir").write_text(make_graph(1))
    stages = gk.compile(tmp_path / "graph.mlir").ir("fused")
    ((entry, number),) = list_entries(cache).items()
    os.link(entry, tmp_path / "holds its number")
    os.utime(entry, (0, 0))
    run_python(f"import graphkernel as gk; gk.compile({str(tmp_path / 'graph.mlir')!r})")
    assert list_entries(cache) == {entry: number} and entry.stat().st_mtime > 0
    model = gk.compile(tmp_path / "graph.mlir", threads=1)
    (tmp_path / "graph.mlir").unlink()
    check(model, 1)
    assert model.ir("fused") == stages and list_entries(cache) == {entry: number}
    assert cache.stat().st_mode & 0o777 == 0o700


def test_all_that_decides_the_code_is_in_the_key(cache, tmp_path):
    check(gk.compile(make_graph(1)), 1)
    check(gk.compile(make_graph(2)), 2)
    check(gk.compile(make_graph(2), fast_math=True), 2)
    check(gk.compile("\n" + make_graph(2)), 2)
    assert len(list_entries(cache)) == 4
    graph = """func.func @main(%x: tensor<i32>) -> tensor<i32> {
      %y = gk.opaque "mine"(%x) : (tensor<i32>) -> tensor<i32>
      return %y : tensor<i32>
    }"""
    for op, expected in ("neg", -5), ("not", -6):
        (tmp_path / "library.mlir").write_text(f"""module attributes {{gk.template_version = 1}} {{
          func.func @mine(%x: tensor<*xi32>) -> tensor<*xi32> attributes {{gk.expands = "mine"}} {{
            %y = gk.{op} %x : tensor<*xi32>
            return %y : tensor<*xi32>
          }}
        }}""")
        assert gk.compile(graph, library=tmp_path / "library.mlir")(5) == expected


def test_constants_do_not_depend_on_the_callers_arithmetic():
    torch = pytest.importorskip("torch")
    graph = """func.func @main() -> tensor<f32> {
      %x = gk.constant dense<-95.0> : tensor<f32>
      %y = gk.exp %x : tensor<f32>
      return %y : tensor<f32>
    }"""
    torch.set_flush_denormal(True)
    try:
        model = gk.compile(graph)
    finally:
        torch.set_flush_denormal(False)
    assert model() == pytest.approx(np.exp(-95), rel=1e-3, abs=0)


def test_a_damaged_entry_is_compiled_again(cache):
    gk.compile(make_graph(2))
    (other,) = cache.iterdir()
    gk.compile(make_graph(1))
    (entry,) = set(cache.iterdir()) - {other}
    whole = entry.read_bytes()
    for damaged in b"", whole[:-9], whole[:-9] + b"?" + whole[-8:], other.read_bytes():
        entry.unlink()
        entry.write_bytes(damaged)
        check(gk.compile(make_graph(1)), 1)
        assert entry.read_bytes() != damaged


def test_the_cache_is_bounded(cache, monkeypatch):
    monkeypatch.setenv("GK_CACHE_MB", "1")
    gk.compile(make_graph(0, 100_000))
    (oldest,) = cache.iterdir()
    (cache / ".gk-left-by-a-kill").write_bytes(bytes(1000))
    for path in cache.iterdir():
        os.utime(path, (0, path == oldest))
    for seed, count in (1, 100_000), (2, 100_000), (3, 300_000):
        gk.compile(make_graph(seed, count))
    assert len(list_entries(cache)) == 2 and not oldest.exists()


def test_the_cache_can_be_off(cache, monkeypatch):
    monkeypatch.setenv("GK_CACHE_MB", "0")
    check(gk.compile(make_graph(1)), 1)
    assert not cache.exists()
    monkeypatch.setenv("GK_CACHE_MB", "1G")
    with pytest.raises(gk.Error, match="GK_CACHE_MB is '1G'"):
        gk.compile(make_graph(1))


def test_a_folder_that_others_can_reach_is_not_used(cache):
    cache.mkdir(parents=True)
    cache.chmod(0o755)
    check(gk.compile(make_graph(1)), 1)
    assert not list_entries(cache)
    cache.rmdir()
    cache.write_text("no folder")
    check(gk.compile(make_graph(1)), 1)


def test_processes_share_it_and_may_be_killed(cache, tmp_path, monkeypatch):
    monkeypatch.setenv("GK_CACHE_MB", "2")
    for seed in range(6):
        (tmp_path / f"{seed}.mlir").write_text(make_graph(seed, 100_000))
    program = """
import graphkernel as gk, itertools, numpy as np, sys
for turn in itertools.count() if sys.argv[1] else range(12):
    y = gk.compile(f"{turn % 6}.mlir")(np.zeros((1, 100_000), np.int32))
    assert (y == np.arange(100_000) + turn % 6).all()
    print(flush=True)
"""

    def start(endless):
        command = [sys.executable, "-c", program, endless]
        return subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE)

    with start("") as first, start("") as second, start("endless") as victim:
        for _ in range(3):
            victim.stdout.readline()
        victim.kill()
        assert [each.wait() for each in (first, second, victim)] == [0, 0, -signal.SIGKILL]
