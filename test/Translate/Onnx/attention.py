# REQUIRES: onnx
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Which keys each query of Attention sees. Queries of 0 give those the same weight."""

import numpy as np
from driver import compare, refusal, run
from models import build, build_node, check_node, declare, ints, node, save


def column(*numbers):
    return np.array(numbers, np.float32).reshape(1, 1, -1, 1)


def check(queries, values, expected, mask=None, past=None, lengths=None, opset=25, **attributes):
    operands = [column(*[0] * queries), values * 0, values, mask, None, None, lengths]
    if past is not None:
        operands[4:6] = past * 0, past
    check_node("Attention", operands, expected, opset=opset, **attributes)


values = column(1, 2, 3, 1000)
check(1, values, column(2), mask=np.array([True, True, True, False]), softcap=0.5)
check(2, values, column(0, 1), mask=np.array([[False] * 4, [True] + [False] * 3]))

# Each sample's queries are the last of its keys.
check(1, values, column(2), lengths=ints(3), is_causal=1)
check(3, values, column(0, 1, 1.5), lengths=ints(2), is_causal=1)
check(2, values, column(1.5, 2.5), lengths=ints(3), is_causal=1, left_window_size=1)

check(4, values, column(1, 1.5, 2.5, 501.5), is_causal=1, left_window_size=1)
check(4, values, column(1.5, 2.5, 501.5, 1000), left_window_size=0, right_window_size=1)
check(1, column(3), column(2.5), past=column(1000, 2), left_window_size=1)

check(1, values, column(1), mask=np.ones(1, bool))
check(1, values, column(251.5), mask=np.ones(1, bool), opset=23)
check(1, values, column(251.5), softmax_precision=11)

keys, mask = column(1, 2), np.float32([1, -np.inf])
capped = np.tanh([1, 2])
for mode, scores in enumerate([[1, 2], capped, capped + mask, [1, 0]]):
    results = column(1), keys, keys, np.reshape(scores, (1, 1, 1, 2)) * 1.0
    check_node(
        "Attention",
        [column(1), keys, keys, mask],
        *results,
        softcap=1.0,
        qk_matmul_output_mode=mode,
        opset=24,
    )

dynamic = {"q": column(0), "v": declare("v", [1, 1, "keys", 1]), "m": declare("m", [1, "width"])}
save(build([node("Attention", ["q", "v", "v", "m"], ["y"])], dynamic, ["y"], opset=24))
for width, mean in (1, 1), (3, 2), (4, 251.5):
    inputs = {"q": column(0), "v": values, "m": np.zeros((1, width), np.float32)}
    compare(run("m.onnx", inputs, ["y"]), {"y": column(mean)})

for attributes, message in [
    ({"left_window_size": -2}, "'left_window_size' is -2, but must be -1 or more"),
    ({"qk_matmul_output_mode": 4}, "'qk_matmul_output_mode' is 4, but must lie in [0, 3]"),
    ({"softmax_precision": 7}, "'softmax_precision' is 7, which is no float type"),
    ({"q_num_heads": 2}, "'q_num_heads' is 2, but the operand has 1 heads"),
]:
    model, _ = build_node("Attention", values, values, values, opset=25, **attributes)
    assert message in refusal("gk-run", save(model)), message
