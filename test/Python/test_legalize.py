"""graphkernel.legalize."""

import json

import graphkernel as gk
import numpy as np
import pytest

WAVE = """
func.func @main(%x: tensor<4xf32> {gk.name = "x"}) -> tensor<4xf32> {
  %a = gk.add %x, %x : tensor<4xf32>
  %b = gk.sin %a : tensor<4xf32>
  %c = gk.relu %b : tensor<4xf32>
  return %c : tensor<4xf32>
}
"""
X = np.float32([-1, 0, 1, 2])


@pytest.fixture
def profile(tmp_path):
    def write(*ops, **keys):
        path = tmp_path / "target.json"
        path.write_text(json.dumps({"version": 2, "ops": dict.fromkeys(ops, True), **keys}))
        return path

    return write


def test_a_legal_graph_is_saved_and_checked(profile, tmp_path):
    legal = gk.legalize(WAVE, target=profile("gk.add", "gk.sin", "gk.max"))
    assert legal.report["illegal"] == [] and "gk.max" in legal.ir() and "gk.relu" not in legal.ir()
    legal.check(x=X)
    legal.save(tmp_path / "out.mlir")
    np.testing.assert_allclose(gk.compile(tmp_path / "out.mlir")(X), np.sin(2 * X).clip(0), 1e-6)
    with pytest.raises(gk.Error, match="its files end in .mlir"):
        legal.save(tmp_path / "out.onnx")
    with pytest.raises(gk.Error, match="f64"):
        legal.check(X.astype(float))
    with pytest.raises(TypeError, match="'x' is missing"):
        legal.check()


def test_the_error_has_the_report(profile):
    with pytest.raises(gk.IllegalError, match="1 x 'gk.sin'") as caught:
        gk.legalize(WAVE, target=profile("gk.add", "gk.max"))
    assert caught.value.report["cure"] == {"ops": {"gk.sin": True}}


def test_the_host_runs_the_rest(profile):
    legal = gk.legalize(WAVE, target=profile("gk.add", "gk.max"), fallback=True)
    assert [entry["op"] for entry in legal.report["illegal"]] == ["gk.sin"]
    assert "main_part1" in legal.picture() and "main_part2" not in legal.picture()
    np.testing.assert_allclose(gk.compile(legal.ir())(X), np.sin(2 * X).clip(0), 1e-6)


def test_the_check_names_what_drifts(profile):
    legal = gk.legalize(WAVE, target=profile("gk.add", "gk.sin", "gk.max", types=["f16"]))
    legal.check(X)
    with pytest.raises(gk.Error, match="the first op that drifts is 'gk.add'"):
        legal.check(X * 3e4)


def test_mistakes():
    with pytest.raises(TypeError, match="needs a target"):
        gk.legalize(WAVE)
    with pytest.raises(gk.Error, match="nowhere.json"):
        gk.legalize(WAVE, target="nowhere.json")
