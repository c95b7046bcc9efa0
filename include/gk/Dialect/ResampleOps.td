#ifndef GK_DIALECT_RESAMPLEOPS_TD
#define GK_DIALECT_RESAMPLEOPS_TD

include "gk/Dialect/Composite.td"

// In these ops, an element whose weight is 0 has no effect, even if it is NaN or infinite.

class Gk_WordAttr<list<string> words> : DefaultValuedStrAttr<Gk_OneOfAttr<words>, !head(words)>;

defvar Gk_SizeList = "`sizes` custom<DynamicIndexList>($dynamic_sizes, $sizes)";
defvar Gk_InputToResult = " attr-dict `:` type($input) `->` type(results)";
defvar Gk_KeepsElements = AllElementTypesMatch<["input", "result"]>;

def Gk_ResizeOp : Gk_StructuredOp<"resize", "", [Gk_KeepsElements, AttrSizedOperandSegments]> {
  let summary = "Interpolates the input to other sizes, along some axes";
  let description = [{
    Each of `axes` has an entry in either `sizes` or `scales`. An axis of size n gets the size m:

    | Given | Scale s | m |
    |---|---|---|
    | `scales` | The entry | floor(n * s). Unless s is a multiple of 1 / 256, the product is first rounded to f32 |
    | `sizes` | The entry over n | The entry |
    | `sizes`, with `fit` "not_larger" or "not_smaller" | The least or the greatest such ratio, on all axes | floor(n * s + 0.5) |
    | `sizes` and `factors`, which are scales of rank 0 in [2^-32, 2^24] | The factor | The entry of `sizes` |

    Index i of the result lies at this place in the input, which must not be empty there:

    | `coordinates` | Place |
    |---|---|
    | "half_pixel" | (i + 0.5) / s - 0.5 |
    | "half_pixel_symmetric" | The same, plus (n - m / s) / 2 |
    | "pytorch_half_pixel" | As "half_pixel", but 0 if m is 1 |
    | "asymmetric" | i / s |
    | "tf_half_pixel_for_nn" | (i + 0.5) / s, but i if s is 1 |
    | "align_corners" | i * (n - 1) / (m - 1), or 0 if m is 1 |
    | "tf_crop_and_resize" | (start + (end - start) * i / (m - 1)) * (n - 1), or the middle if m is 1. `region` holds each axis's start, and then each end. A place outside [0, n - 1] gives `fill` |

    The `mode` "nearest" rounds the place as `rounding` says, after it has rounded a quotient by a
    scale or a factor to f32. "linear" weighs an element at distance d by max(1 - d, 0), and "cubic" by
    Keys' kernel with the parameter `cubic_a`. With `antialias`, d is multiplied by min(s, 1). The
    weights are scaled to sum to 1. Elements outside the input repeat its edge, or with
    `exclude_outside` have no weight. Integers are interpolated in f64, and rounded to the nearest.

    ```mlir
    %y = gk.resize %x axes [2, 3] sizes [16, %width] mode "linear"
        : tensor<1x3x8x?xf32> -> tensor<1x3x16x?xf32>
    ```
  }];
  let arguments = (ins Gk_Tensor:$input, Variadic<Index>:$dynamic_sizes,
      Optional<Gk_FloatTensor>:$region, Variadic<Gk_FloatTensor>:$factors, DenseI64ArrayAttr:$axes,
      OptionalAttr<DenseI64ArrayAttr>:$sizes, OptionalAttr<DenseF32ArrayAttr>:$scales,
      Gk_WordAttr<["stretch", "not_larger", "not_smaller"]>:$fit,
      Gk_WordAttr<["nearest", "linear", "cubic"]>:$mode,
      Gk_WordAttr<["half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "asymmetric",
                   "tf_half_pixel_for_nn", "align_corners", "tf_crop_and_resize"]>:$coordinates,
      Gk_WordAttr<["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"]>:$rounding,
      DefaultValuedAttr<Gk_RealAttr, "-0.75">:$cubic_a, DefaultValuedAttr<Gk_RealAttr, "0.0">:$fill,
      UnitAttr:$antialias, UnitAttr:$exclude_outside);
  let results = (outs Gk_Tensor:$result);
  let assemblyFormat = [{
    $input (`,` $region^)? `axes` $axes
    (`sizes` custom<DynamicIndexList>($dynamic_sizes, $sizes)^)?
    (`scales` custom<ExactFloats>($scales)^)? (`factors` `(` $factors^ `:` type($factors) `)`)?
    (`fit` $fit^)? (`mode` $mode^)? (`coordinates` $coordinates^)? (`rounding` $rounding^)?
    (`cubic_a` $cubic_a^)? (`fill` $fill^)? (`antialias` $antialias^)?
    (`exclude_outside` $exclude_outside^)? attr-dict
    `:` type($input) (`,` type($region)^)? `->` type($result)
  }];
}

def Gk_GridSampleOp : Gk_StructuredOp<"grid_sample",
    "(`mode` $mode^)? (`padding` $padding^)? (`align_corners` $align_corners^)?",
    [Gk_KeepsElements]> {
  let summary = "Interpolates the input at the places that a grid names";
  let description = [{
    The input is (N, C, space...), the grid (N, positions..., R) for R spatial axes, and the result
    (N, C, positions...). A place lists the last axis first. Its coordinates -1 and 1 are the outer
    edges of the first and the last element, or with `align_corners` their centres.

    The modes are those of `gk.resize`, where "nearest" rounds half to even and `cubic_a` is -0.75.
    `padding` says what lies outside the input: zeros, the nearest element, or the input mirrored
    at -1 and 1. A place that is NaN gives NaN, or 0 for "nearest". So does an infinite one with
    "reflection".

    ```mlir
    %y = gk.grid_sample %x, %grid padding "border"
        : tensor<1x3x8x8xf32>, tensor<1x4x5x2xf32> -> tensor<1x3x4x5xf32>
    ```
  }];
  let arguments = (ins Gk_Tensor:$input, Gk_FloatTensor:$grid,
                       Gk_WordAttr<["linear", "nearest", "cubic"]>:$mode,
                       Gk_WordAttr<["zeros", "border", "reflection"]>:$padding,
                       UnitAttr:$align_corners);
  let results = (outs Gk_Tensor:$result);
}

def Gk_AffineGridOp : Gk_StructuredOp<"affine_grid"> {
  let summary = "The grid with which gk.grid_sample applies affine maps";
  let description = [{
    The input is (N, R, R + 1) for R `sizes`, and the result (N, sizes..., R). Each matrix multiplies
    the place of each element of an image of those sizes, in the coordinates of `gk.grid_sample`,
    followed by a 1. On an axis of size 1 the coordinate is 0.
  }];
  let arguments = (ins Gk_FloatTensor:$input, Variadic<Index>:$dynamic_sizes,
                       DenseI64ArrayAttr:$sizes, UnitAttr:$align_corners);
  let assemblyFormat =
      !strconcat("$input ", Gk_SizeList, " (`align_corners` $align_corners^)?", Gk_InputToResult);
}

class Gk_RegionOp<string mnemonic, string formula, dag options, string syntax, string details>
    : Gk_StructuredOp<mnemonic, "`bins` $bins `scale` $scale " # syntax> {
  let summary = formula;
  let description = !strconcat([{
    The input is (N, C, H, W), and the result (R, C, bins...). Region r lies in the image
    `images[r]`, and gives 0 if there is none. `boxes` is (R, 4), and holds its left, top, right
    and bottom, which `scale` multiplies. It is cut into `bins` rows and columns of equal size.
  }], details);
  let arguments = !con((ins Gk_FloatTensor:$input, Gk_FloatTensor:$boxes, Gk_IntegerTensor:$images,
                            DenseI64ArrayAttr:$bins, Gk_RealAttr:$scale), options);
}

def Gk_RoiAlignOp : Gk_RegionOp<"roi_align", "The mean of bilinear samples in each bin of regions",
    (ins DefaultValuedAttr<Gk_IntAttr, "0">:$samples, UnitAttr:$half_pixel, UnitAttr:$largest),
    "(`samples` $samples^)? (`half_pixel` $half_pixel^)? (`largest` $largest^)?", [{
    With `half_pixel` a region moves by -0.5, and without it is at least 1 high and wide. Along each
    axis a bin has `samples` equal parts, or by default as many as its size rounded up, with a
    sample in the middle of each. A sample outside [-1, size] is 0, and any other moves into
    [0, size - 1]. With `largest`, a bin gives the largest of its samples' weighted terms, of which
    each has four. A bin without samples gives 0.
  }]>;

def Gk_RoiPoolOp : Gk_RegionOp<"roi_pool", "The largest element in each bin of regions", (ins), "", [{
    The corners round half away from zero, and name the first and the last element of a region,
    which has at least one. A bin holds each element of the image that it overlaps, as computed in
    f32, and gives 0 if there is none.
  }]>;

class Gk_AdaptivePoolOp<string mnemonic, string formula, Type type, string details>
    : Gk_StructuredOp<mnemonic, "", [Gk_KeepsElements]> {
  let summary = formula;
  let description = !strconcat([{
    The last axes, which must not be empty, get the given `sizes`. Where n elements become m, window
    i covers the indices from floor(i * n / m) up to but not including ceil((i + 1) * n / m).
  }], details);
  let arguments = (ins type:$input, Variadic<Index>:$dynamic_sizes, DenseI64ArrayAttr:$sizes);
  let assemblyFormat = !strconcat("$input ", Gk_SizeList, Gk_InputToResult);
}

def Gk_AdaptiveAveragePoolOp : Gk_AdaptivePoolOp<"adaptive_average_pool",
    "The mean of each of a given number of windows", Gk_FloatTensor, "">;

def Gk_AdaptiveAveragePoolGradOp : Gk_StructuredOp<"adaptive_average_pool_grad", "",
                                                   [Gk_KeepsElements]> {
  let summary = "The gradient of gk.adaptive_average_pool by its input";
  let description = [{
    The input is the gradient by that op's result, and `sizes` are those that its pooled axes had.
    No pooled axis may be empty.
  }];
  let arguments = (ins Gk_FloatTensor:$input, Variadic<Index>:$dynamic_sizes,
                       DenseI64ArrayAttr:$sizes);
  let assemblyFormat = !strconcat("$input ", Gk_SizeList, Gk_InputToResult);
}

def Gk_AdaptiveMaxPoolOp : Gk_AdaptivePoolOp<"adaptive_max_pool",
    "The largest element in each of a given number of windows", Gk_NumberTensor, [{
    The optional `indices` give the place within those axes, in row-major order, of the first
    element that holds the result.
  }]> {
  let results = (outs Gk_NumberTensor:$result, Optional<Gk_TensorOf<[I64], "i64">>:$indices);
}

#endif // GK_DIALECT_RESAMPLEOPS_TD
