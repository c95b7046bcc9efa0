"""Expands each op that has a window, a count or a loop, at two sizes."""

import subprocess


def list_cases(n):
    """An op, the types of its operands, and those of its results."""
    window = f"window [{n}, {n}] strides [1, 1] dilations [1, 1] low [0, 0] high [0, 0]"
    image, point, small = f"1x2x{n}x{n}xf32", "1x2x1x1xf32", "1x2x3x3xf32"
    regions, steps = f"{image} 1x4xf32 1xi32", f"strides [{n}] dilations [1] low [0] high [0]"
    return [
        ("adaptive_average_pool %0 sizes [3, 3]", image, small),
        (f"adaptive_average_pool %0 sizes [{n}]", f"2x{7 * n + 1}xf32", f"2x{n}xf32"),
        (f"adaptive_average_pool_grad %0 sizes [{n}, {n}]", small, image),
        ("adaptive_max_pool %0 sizes [3, 3]", image, f"{small} 1x2x3x3xi64"),
        (f"average_pool %0 {window}", image, point),
        (f"average_pool_grad %0, %1 {window}", f"{point} {image}", image),
        (f"col2im %0 sizes [{n}, {n}] {window}", f"1x{2 * n * n}x1xf32", image),
        (f"conv_filter_grad %0, %1 {window}", f"1x1x1x1xf32 {image}", image),
        (f"conv_transpose %0, %1 {steps}", f"1x2x3xf32 2x2x{n}xf32", f"1x2x{3 * n}xf32"),
        ("det %0", f"{n}x{n}xf32", "f32"),
        (f"dft %0 axis 0 length {n * n}", f"{n * n}x2xf32", f"{n * n}x2xf32"),
        (f"lp_pool %0 {window} p 3.0", image, point),
        (f"max_pool %0 {window}", image, f"{point} 1x2x1x1xi64"),
        ("multinomial %0, %1", f"2x{n}xf32 2x{n}xf32", f"2x{n}xi64"),
        ("non_max_suppression %0, %1, %2, %3", f"1x{n}x4xf32 1x{n}x{n}xf32 i64 f32", "?x3xi64"),
        (f"resize %0 axes [2, 3] scales [{n}.0, {n}.0]", point, image),
        (f"roi_align %0, %1, %2 bins [{n}, {n}] scale 0.5 samples {n}", regions, image),
        (f"roi_pool %0, %1, %2 bins [{n}, {n}] scale 0.5", regions, image),
        (f"top_k %0 count [{n}] axis 0", f"{2 * n}xf32", f"{n}xf32 {n}xi64"),
        ("unique %0 axis 0", f"{n}x{n}xf32", f"?x{n}xf32 ?xi64 {n}xi64 ?xi64"),
    ]


def expand(op, operands, results):
    operands, results = ([f"tensor<{x}>" for x in text.split()] for text in (operands, results))
    arguments = ", ".join(f"%{index}: {x}" for index, x in enumerate(operands))
    names, types = ", ".join(f"%y{index}" for index in range(len(results))), ", ".join(results)
    source = f"""func.func @main({arguments}) -> ({types}) {{
      {names} = gk.{op} : {", ".join(operands)} -> {types}
      return {names} : {types}
    }}"""
    return subprocess.check_output(["gk-opt", "--gk-expand"], input=source, text=True)


for case, larger in zip(list_cases(224), list_cases(16 * 224)):
    # The types have more digits, and a Fourier transform takes up to five steps.
    assert len(expand(*larger)) < 1.5 * len(expand(*case)), case
