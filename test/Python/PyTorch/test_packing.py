"""Packed weights follow every change, and cost neither many compilations nor much memory."""

import copy
import gc
import json
import struct
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from graphkernel._torch import packing
from torch import nn
from torch.testing import assert_close
from torch_checks import compile

X = torch.randn(3, 128, dtype=torch.float64)
# Enough calls for two reviews, after the weights were packed once.
MANY = 4 * packing.FIRST_PATIENCE + 1


def make_model():
    return nn.Linear(128, 96).double()


@torch.no_grad()
def check(model, compiled, calls=1, x=X):
    for _ in range(calls):
        result = compiled(x)
        assert_close(result, model(x))


def step(model, **options):
    model(X).sum().backward()
    torch.optim.Adam(model.parameters(), 0.1, **options).step()


CHANGES = {
    "optimiser": step,
    "fused optimiser": lambda model: step(model, fused=True),
    "load_state_dict": lambda model: model.load_state_dict(make_model().state_dict()),
    "assign": lambda model: model.load_state_dict(make_model().state_dict(), assign=True),
    "data in place": lambda model: model.weight.data[5, 7].mul_(2),
    "data replaced": lambda model: setattr(model.weight, "data", model.weight.data * 2),
    "bias": lambda model: model.bias.data.zero_(),
    "numpy": lambda model: model.weight.detach().numpy().fill(1),
    "dlpack": lambda model: torch.from_dlpack(model.weight.detach()).zero_(),
    "storage": lambda model: model.weight.untyped_storage().fill_(0),
    "compiled": lambda model: compile(lambda weight: weight.mul_(2))(model.weight.data),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_is_seen_at_once_and_packed_later(log, name):
    model = make_model()
    compiled = compile(model)
    check(model, compiled, calls=2)
    assert log.packed == [2]
    CHANGES[name](model)
    check(model, compiled, MANY)
    assert [count for count in log.packed if count] == [2, 2]


ALIASES = {
    "numpy": lambda weight: weight.detach().numpy(),
    "dlpack": lambda weight: np.from_dlpack(weight.detach()),
    "capsule": lambda weight: torch.from_dlpack(torch.to_dlpack(weight)),
}


@pytest.mark.parametrize("name", ALIASES)
@pytest.mark.parametrize("calls_before", [0, 1])
def test_a_weight_with_an_alias_stays_an_input(log, name, calls_before):
    model = make_model()
    compiled = compile(model)
    check(model, compiled, calls_before)
    alias = ALIASES[name](model.weight)
    check(model, compiled, MANY)
    alias[0] += 1
    check(model, compiled)
    assert log.packed == [2] * calls_before + [0]


@pytest.mark.parametrize("kind", ["array", "mapped array", "shared"])
def test_a_weight_in_foreign_memory_stays_there(log, kind, tmp_path):
    model, array = make_model(), np.ones((96, 128))
    if kind == "mapped array":
        np.save(tmp_path / "weight.npy", array)
        array = np.load(tmp_path / "weight.npy", mmap_mode="c")
    model.weight.data = torch.from_numpy(array)
    if kind == "shared":
        array = model.share_memory().weight.detach().numpy()
    compiled = compile(model)
    check(model, compiled)
    array[0] = 2
    check(model, compiled)
    assert (log.packed, model.weight[0, 0]) == ([0], 2)


def test_a_weight_that_is_mapped_from_safetensors(log, tmp_path):
    model, file = make_model(), tmp_path / "blob"
    size = model.weight.nbytes
    header = json.dumps({"w": {"dtype": "F64", "shape": [96, 128], "data_offsets": [0, size]}})
    file.write_bytes(struct.pack("<Q", len(header)) + header.encode() + np.ones(96 * 128).tobytes())
    mapped = torch.UntypedStorage.from_file(str(file), shared=False, nbytes=file.stat().st_size)
    elements = torch.asarray(mapped[8 + len(header) :], dtype=torch.uint8)
    model.weight.data = elements.view(torch.float64).view(96, 128)
    del elements
    compiled = compile(model)
    check(model, compiled)
    model.weight.data.mul_(2)
    check(model, compiled)
    assert log.packed == [2, 0]


def test_instances_that_share_a_graph(log):
    models = [make_model() for _ in range(3)]
    compiled = compile(lambda model, x: model(x))
    for model in models * MANY:
        check(model, lambda x, model=model: compiled(model, x))
    assert log.packed == [2, 0]


def test_a_change_that_another_graph_saw_first(log):
    model = make_model()
    first, second = compile(lambda x: model(x)), compile(lambda x: model(x) + 0)
    check(model, first)
    model.weight.data.mul_(2)
    check(model, second)
    for _ in range(MANY):
        check(model, first)
        check(model, second)
    assert log.packed == [2, 2, 0, 2]


def test_weights_that_always_change_are_not_packed_again(log):
    model = make_model()
    compiled = compile(model)
    for _ in range(100):
        check(model, compiled, calls=2)
        model.weight.data.mul_(0.99)
    assert log.packed == [2, 0]


def test_packing_stops_if_it_never_lasts(log):
    model = make_model()
    compiled = compile(model)
    for _ in range(12):
        check(model, compiled, calls=40)
        model.weight.data.mul_(0.99)
    assert len(log.packed) <= 4


def test_the_weights_that_last_are_packed_without_the_others(log):
    model = make_model()
    compiled = compile(model)
    for _ in range(2 * MANY):
        check(model, compiled)
        model.bias.data.add_(1)
    assert log.packed == [2, 0, 1]


def test_the_statistics_of_a_batch_norm(log):
    model = nn.Sequential(nn.Conv2d(32, 32, 3), nn.BatchNorm2d(32)).double().eval()
    model.to(memory_format=torch.channels_last)
    compiled, x = compile(model), torch.randn(2, 32, 5, 5, dtype=torch.float64)
    reference = copy.deepcopy(model)
    check(reference, compiled, calls=2, x=x)
    with torch.no_grad():
        assert_close(model.train()(x), reference.train()(x))
    model.eval()
    check(reference.eval(), compiled, x=x)
    assert log.packed == [6, 0]


def test_inference_mode_leaves_the_model_able_to_train(log):
    model = make_model()
    compiled = compile(model)
    with torch.inference_mode():
        check(model, compiled)
    step(model)
    with torch.inference_mode():
        check(model, compiled)
    assert log.packed == [2, 0]


def test_calls_from_several_threads(log):
    model = make_model()
    compiled = compile(model)
    check(model, compiled)
    model.weight.data.mul_(2)
    # An eager call of the model itself would be seen to share its weights.
    reference = copy.deepcopy(model)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: check(reference, compiled, MANY), range(4)))
    check(reference, compiled, MANY * 2)
    assert log.packed == [2, 0, 2]


def test_packed_weights_are_freed_with_their_model(log):
    def count_bytes():
        gc.collect()
        return sum(pack.bytes for pack in packing.PACKS)

    before, model = count_bytes(), make_model()
    compiled = compile(model)
    check(model, compiled)
    assert count_bytes() > before
    model.float()
    assert count_bytes() <= before


def test_nothing_is_packed_if_memory_is_short_or_the_user_says_so(log, monkeypatch):
    model = make_model()
    check(model, compile(model, options={"pack_weights": False}))
    monkeypatch.setattr(packing, "find_budget", lambda: 1000)
    check(model, compile(model), MANY)
    assert log.packed == [0, 0]
