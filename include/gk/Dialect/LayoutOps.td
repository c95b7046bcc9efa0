#ifndef GK_DIALECT_LAYOUTOPS_TD
#define GK_DIALECT_LAYOUTOPS_TD

include "gk/Dialect/Composite.td"

def Gk_StridedSliceOp : Gk_StructuredOp<"strided_slice",
    "`begins` $begins `ends` $ends `steps` $steps", Gk_OneElementType> {
  let summary = "input[begin:end:step] on each axis, as Python slices a list";
  let description = [{
    Each list has an entry for each axis, and no step is 0. A negative bound counts from the end.
    Bounds are then clamped, to [0, size] for a positive step and to [-1, size - 1] for a negative
    one, so a huge bound is an open one. A `?` of the input is a `?` of the result.

    ```mlir
    %y = gk.strided_slice %x begins [1, -1] ends [99, -99] steps [1, -2]
        : tensor<4x8xf32> -> tensor<3x4xf32>
    ```
  }];
  let arguments = (ins Gk_Tensor:$input, DenseI64ArrayAttr:$begins, DenseI64ArrayAttr:$ends,
                       DenseI64ArrayAttr:$steps);
  let results = (outs Gk_Tensor:$result);
}

def Gk_SplitOp : Gk_StructuredOp<"split", "`axis` $axis", Gk_OneElementType> {
  let summary = "Cuts an axis into equal consecutive pieces, one for each result";
  let description = [{
    ```mlir
    %a, %b = gk.split %x axis -1 : tensor<4x8xf32> -> tensor<4x4xf32>, tensor<4x4xf32>
    ```
  }];
  let arguments = (ins Gk_Tensor:$input, Gk_IntAttr:$axis);
  let results = (outs Variadic<Gk_Tensor>:$pieces);
}

def Gk_StackOp : Gk_StructuredOp<"stack", "`axis` $axis", Gk_OneElementType> {
  let summary = "Joins tensors of one shape along a new axis";
  let description = [{
    `axis` counts in the result, whose slice k along it is input k.

    ```mlir
    %y = gk.stack %a, %b axis 1 : tensor<4xf32>, tensor<4xf32> -> tensor<4x2xf32>
    ```
  }];
  let arguments = (ins Variadic<Gk_Tensor>:$inputs, Gk_IntAttr:$axis);
  let results = (outs Gk_Tensor:$result);
}

def Gk_FlattenOp : Gk_StructuredOp<"flatten", "`axis` $axis",
    !listconcat(Gk_OneElementType, [Gk_Reshaping])> {
  let summary = "A matrix whose rows are the axes before `axis`, and whose columns are the rest";
  let description = [{
    `axis` lies in [-rank, rank]. A side with a `?` among its axes is `?`.

    ```mlir
    %y = gk.flatten %x axis 1 : tensor<2x3x4xf32> -> tensor<2x12xf32>
    ```
  }];
  let arguments = (ins Gk_Tensor:$input, Gk_IntAttr:$axis);
  let results = (outs Gk_Tensor:$result);
}

def Gk_FillLikeOp : Gk_FunctionOp<"fill_like",
    "`value`, converted as gk.cast would, in the shape and type of a tensor that is never read",
    Gk_Tensor> {
  let arguments = (ins Gk_Tensor:$input, Gk_RealAttr:$value);
  let assemblyFormat = !strconcat("$input `value` $value", Gk_OneType);
}

def Gk_OneHotOp : Gk_StructuredOp<"one_hot", "`depth` $depth `axis` $axis",
                                  [AllElementTypesMatch<["on", "off", "result"]>]> {
  let summary = "`on` where the index along a new axis equals `indices`, and `off` elsewhere";
  let description = [{
    The new axis has size `depth`, and `axis` counts in the result. `on` and `off` hold one element
    each. An index outside [0, depth) gives only `off`.

    ```mlir
    %y = gk.one_hot %ids, %on, %off depth 10 axis -1
        : tensor<4xi32>, tensor<f32>, tensor<f32> -> tensor<4x10xf32>
    ```
  }];
  let arguments = (ins Gk_IntegerTensor:$indices, Gk_Tensor:$on, Gk_Tensor:$off,
                       Gk_IntAttr:$depth, Gk_IntAttr:$axis);
  let results = (outs Gk_Tensor:$result);
}

def Gk_EyeLikeOp : Gk_StructuredOp<"eye_like", "`diagonal` $diagonal"> {
  let summary = "1 where column - row is `diagonal`, else 0, in the shape of an unread matrix";
  let arguments = (ins Gk_Tensor:$input, Gk_IntAttr:$diagonal);
  let results = (outs Gk_RealTensor:$result);
}

def Gk_TriangleOp : Gk_StructuredOp<"triangle", "(`upper` $upper^)?",
                                    [AllElementTypesMatch<["input", "result"]>]> {
  let summary = "Keeps a triangle of each matrix, and sets the rest to 0";
  let description = [{
    In the last two axes, it keeps the elements with `column - row <= diagonal`, or with `upper`
    those with `column - row >= diagonal`. The optional `diagonal` holds one element, by default 0.
  }];
  let arguments = (ins Gk_Tensor:$input, Optional<Gk_TensorOf<[I64], "i64">>:$diagonal,
                       UnitAttr:$upper);
  let results = (outs Gk_Tensor:$result);
}

def Gk_ExtendOp : Gk_StructuredOp<"extend", "`mode` $mode `low` $low `high` $high",
                                  Gk_OneElementType> {
  let summary = "Pads a tensor with its own elements";
  let description = [{
    Each list has a count of 0 or more for each axis, which may exceed its size. By 2 on both sides,
    `abc` becomes `aaabccc` in mode "edge", `cbabcba` in mode "reflect" and `bcabcab` in mode
    "wrap". An empty axis is padded with 0.

    ```mlir
    %y = gk.extend %x mode "reflect" low [0, 1] high [0, 2] : tensor<4x8xf32> -> tensor<4x11xf32>
    ```
  }];
  let arguments = (ins Gk_Tensor:$input, Gk_OneOfAttr<["edge", "reflect", "wrap"]>:$mode,
                       DenseI64ArrayAttr:$low, DenseI64ArrayAttr:$high);
  let results = (outs Gk_Tensor:$result);
}

def Gk_DynamicPadOp : Gk_StructuredOp<"dynamic_pad", "",
    [AttrSizedOperandSegments, AllElementTypesMatch<["input", "result"]>]> {
  let summary = "Pads or crops each axis, by counts that may be dynamic";
  let description = [{
    An axis gains `low` elements at its start and `high` at its end. A negative count removes
    elements. In the mode "constant", `result[i] = input[i - low]`, or outside the input `padding`,
    which has rank 0. The other modes first remove elements, and then do what `gk.extend` does. They
    take no `padding`, and an axis that is to gain elements must have some left.

    ```mlir
    %y = gk.dynamic_pad %x mode "edge" low [0, %n] high [0, -2] : tensor<4x8xf32> -> tensor<4x?xf32>
    ```
  }];
  let arguments = (ins Gk_Tensor:$input, Optional<Gk_Tensor>:$padding, Variadic<Index>:$dynamic_low,
                       Variadic<Index>:$dynamic_high,
                       Gk_OneOfAttr<["constant", "edge", "reflect", "wrap"]>:$mode,
                       DenseI64ArrayAttr:$low, DenseI64ArrayAttr:$high);
  let results = (outs Gk_Tensor:$result);
  let assemblyFormat = [{
    $input (`,` $padding^)? `mode` $mode `low` custom<DynamicIndexList>($dynamic_low, $low)
    `high` custom<DynamicIndexList>($dynamic_high, $high) attr-dict
    `:` type($input) (`,` type($padding)^)? `->` type($result)
  }];
}

class Gk_BlockOp<string mnemonic, string formula> : Gk_StructuredOp<mnemonic,
    "`block` $block (`channels_first` $channels_first^)?", Gk_OneElementType> {
  let summary = formula;
  let description = [{
    With b = `block`, element (n, c, h * b + i, w * b + j) of the wide tensor is element
    (n, k, h, w) of the deep one. k is (i * b + j) * C + c, or with `channels_first`
    (c * b + i) * b + j.
  }];
  let arguments = (ins Gk_Tensor:$input, Gk_IntAttr:$block, UnitAttr:$channels_first);
  let results = (outs Gk_Tensor:$result);
}

def Gk_DepthToSpaceOp : Gk_BlockOp<"depth_to_space",
    "Rearranges (N, C * block^2, H, W) into (N, C, H * block, W * block)">;
def Gk_SpaceToDepthOp : Gk_BlockOp<"space_to_depth",
    "Rearranges (N, C, H * block, W * block) into (N, C * block^2, H, W)">;

#endif // GK_DIALECT_LAYOUTOPS_TD
