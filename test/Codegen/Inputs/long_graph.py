"""Prints a function of about COUNT ops: long_graph.py KIND COUNT [ROWS, a number or ?]."""

import random
import sys

kind, count, rows = [*sys.argv[1:], "8"][:3]
matrix, column = f"tensor<{rows}x33xf32>", f"tensor<{rows}x1xf32>"
sizes = " sizes(%rows)" if rows == "?" else ""

# Each step makes {y} from {x}. Walking every path of a ladder takes 2^COUNT steps.
steps = {
    "chain": ["{y}a = {binary} {x}, %other : {m}", "{y} = {unary} {y}a : {m}"],
    "doubling": ["{y} = gk.add {x}, {x} : {m}"],
    "ladder": [
        "{y}a = {binary} {x}, %other : {m}",
        "{y}b = {unary} {x} : {m}",
        "{y} = gk.min {y}a, {y}b : {m}",
    ],
    "activations": [
        "{y}a = gk.add_n {x}, %other : {m}, {m} -> {m}",
        "{y} = {activation} {y}a : {m}",
    ],
    "reductions": [
        "{y}a = gk.reduce max {x} axes [1] : {m} -> {c}",
        "{y}b = gk.broadcast_to {y}a{s} : {c} -> {m}",
        "{y} = {binary} {y}b, {x} : {m}",
    ],
}[kind]

# Kernels that are alike would share their code.
roles = {"binary": "add sub max", "unary": "abs neg floor", "activation": "relu tanh sigmoid"}
random.seed(0)

last = int(count) // len(steps)
shape = " {case.shape = array<i64: 8, 33>}"
print(f"func.func @{kind}(%v0: {matrix}{shape}, %other: {matrix}{shape}) -> {matrix} {{")
print(f"  %rows = gk.dim %v0 axis 0 : {matrix}")
for i in range(last):
    for step in steps:
        ops = {role: "gk." + random.choice(names.split()) for role, names in roles.items()}
        print("  " + step.format(x=f"%v{i}", y=f"%v{i + 1}", m=matrix, c=column, s=sizes, **ops))
print(f"  return %v{last} : {matrix}\n}}")
