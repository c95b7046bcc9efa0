#ifndef GK_DIALECT_SELECTIONOPS_TD
#define GK_DIALECT_SELECTIONOPS_TD

include "gk/Dialect/Composite.td"

def Gk_PlaceTensor : Gk_TensorOf<[I64], "i64">;

class Gk_SortingOp<string mnemonic, string syntax>
    : Gk_StructuredOp<mnemonic, syntax, [AllElementTypesMatch<["input", "values"]>]> {
  let results = (outs Gk_RealTensor:$values, Gk_PlaceTensor:$indices);
}

def Gk_SortOp : Gk_SortingOp<"sort", "`axis` $axis (`descending` $descending^)?"> {
  let summary = "Each row along an axis in the order of gk.argsort, and where its elements were";
  let arguments = (ins Gk_RealTensor:$input, DefaultValuedAttr<Gk_IntAttr, "-1">:$axis,
                       UnitAttr:$descending);
}

def Gk_TopKOp : Gk_SortingOp<"top_k", ""> {
  let summary = "The largest elements of each row along an axis, and their indices";
  let description = [{
    `count` has one entry, which is at most the size of the axis. The results are the start of those
    of a descending `gk.sort`, or with `smallest` of a rising one. So of equal elements the first
    are taken, and NaN is the largest.

    ```mlir
    %best, %ids = gk.top_k %x count [5] axis -1 : tensor<4x1000xf32> -> tensor<4x5xf32>, tensor<4x5xi64>
    ```
  }];
  let arguments = (ins Gk_RealTensor:$input, Variadic<Index>:$dynamic_count,
                       DenseI64ArrayAttr:$count, DefaultValuedAttr<Gk_IntAttr, "-1">:$axis,
                       UnitAttr:$smallest);
  let assemblyFormat = [{
    $input `count` custom<DynamicIndexList>($dynamic_count, $count) `axis` $axis
    (`smallest` $smallest^)? attr-dict `:` type($input) `->` type(results)
  }];
}

def Gk_NonZeroOp : Gk_StructuredOp<"nonzero"> {
  let summary = "The places of the elements that are not 0, in row-major order";
  let description = [{
    The result has a row for each axis of the input, and a column for each such element.

    ```mlir
    %places = gk.nonzero %x : tensor<4x8xf32> -> tensor<2x?xi64>
    ```
  }];
  let arguments = (ins Gk_Tensor:$input);
  let results = (outs Gk_PlaceTensor:$result);
}

def Gk_CompressOp : Gk_StructuredOp<"compress", "`axis` $axis",
                                    [AllElementTypesMatch<["input", "result"]>]> {
  let summary = "The slices along an axis for which a vector of conditions is true";
  let description = [{
    Slices past the last condition are dropped, and conditions past the last slice are ignored.
  }];
  let arguments = (ins Gk_Tensor:$input, Gk_BoolTensor:$condition, Gk_IntAttr:$axis);
  let results = (outs Gk_Tensor:$result);
}

def Gk_UniqueOp : Gk_StructuredOp<"unique", "`axis` $axis (`sorted` $sorted^)?",
                                  [AllElementTypesMatch<["input", "values"]>]> {
  let summary = "The distinct slices along an axis";
  let description = [{
    They come in the order in which they first occur. With `sorted` they rise, and two slices are
    ordered by the first elements in which they differ. Elements compare as in `gk.argsort`.

    For each distinct slice, `indices` has the place where it first occurs, and `counts` how often
    it does. For each slice of the input, `inverse` has its place in `values`.

    ```mlir
    %values, %indices, %inverse, %counts = gk.unique %x axis 0 sorted
        : tensor<9xf32> -> tensor<?xf32>, tensor<?xi64>, tensor<9xi64>, tensor<?xi64>
    ```
  }];
  let arguments = (ins Gk_RealTensor:$input, Gk_IntAttr:$axis, UnitAttr:$sorted);
  let results = (outs Gk_RealTensor:$values, Gk_PlaceTensor:$indices, Gk_PlaceTensor:$inverse,
                      Gk_PlaceTensor:$counts);
}

def Gk_NonMaxSuppressionOp : Gk_StructuredOp<"non_max_suppression", "(`centres` $centres^)?"> {
  let summary = "The best boxes that overlap no better one too much";
  let description = [{
    `boxes` is (N, B, 4), and `scores` (N, C, B). The other operands hold one element each. A box is
    two opposite corners, or with `centres` its centre and then its sizes.

    For each image and class, the boxes are visited from the highest score down, in the order of
    `gk.top_k`, until `limit` of them are chosen. A box is passed over unless its score is above the
    optional `score_threshold`, or if its intersection with a chosen box, divided by their union, is
    above `iou_threshold`. The result has a row (image, class, box) for each box as it is chosen.
  }];
  let arguments = (ins Gk_FloatTensor:$boxes, Gk_FloatTensor:$scores, Gk_IntegerTensor:$limit,
                       Gk_FloatTensor:$iou_threshold, Optional<Gk_FloatTensor>:$score_threshold,
                       UnitAttr:$centres);
  let results = (outs Gk_PlaceTensor:$result);
}

#endif // GK_DIALECT_SELECTIONOPS_TD
