#ifndef GK_DIALECT_VIEWOPS_TD
#define GK_DIALECT_VIEWOPS_TD

include "gk/Dialect/Base.td"

def Gk_ConstantOp : Gk_Op<"constant",
    [ConstantLike, Gk_Source, Gk_NoWork, AllTypesMatch<["value", "result"]>]> {
  let summary = "A splat, dense or resource constant";
  let description = [{
    ```mlir
    %half = gk.constant dense<0.5> : tensor<4x8xf32>
    ```
  }];
  let arguments = (ins ElementsAttr:$value);
  let results = (outs Gk_Tensor:$result);
  let assemblyFormat = "attr-dict $value";
  let hasVerifier = 1;
  let hasFolder = 1;
}

def Gk_IotaOp : Gk_SizedOp<"iota", [Gk_Source]> {
  let summary = "Each element's index along an axis";
  let description = [{
    The index converts to the element type as `gk.cast` converts an `i64`.

    ```mlir
    %column = gk.iota axis 1 sizes(%rows) : tensor<?x8xi32>
    ```
  }];
  let arguments = (ins Gk_IntAttr:$axis, Variadic<Index>:$sizes);
  let results = (outs Gk_NumberTensor:$result);
  let assemblyFormat = "`axis` $axis (`sizes` `(` $sizes^ `)`)? attr-dict `:` type($result)";
}

// A view moves no data: within a kernel it only changes the index at which its input is read.
class Gk_ViewOp<string mnemonic, string syntax, list<Trait> traits = []>
    : Gk_SizedOp<mnemonic, traits # [Gk_View]> {
  let results = (outs Gk_Tensor:$result);
  let assemblyFormat = "$input " # syntax # " attr-dict `:` type($input) `->` type($result)";
  let hasFolder = 1;
}

defvar Gk_SameElements = [AllElementTypesMatch<["input", "result"]>];
defvar Gk_SizesSyntax = "(`sizes` `(` $sizes^ `)`)?";

def Gk_ReshapeOp : Gk_ViewOp<"reshape", Gk_SizesSyntax,
    !listconcat(Gk_SameElements, [Gk_Reshaping, Gk_SharesMemory])> {
  let summary = "The same elements, in row-major order, in another shape";
  let description = [{
    ```mlir
    %y = gk.reshape %x sizes(%rows) : tensor<?x8xf32> -> tensor<?x2x4xf32>
    ```
  }];
  let arguments = (ins Gk_Tensor:$input, Variadic<Index>:$sizes);
}

def Gk_BroadcastToOp : Gk_ViewOp<"broadcast_to", Gk_SizesSyntax, Gk_SameElements> {
  let summary = "Repeats axes of size 1, and adds leading axes";
  let description = [{
    The shapes align at the right. A `?` of the input may be 1 at run time, and then repeats.

    ```mlir
    %y = gk.broadcast_to %x : tensor<4x1xf32> -> tensor<2x4x8xf32>
    ```
  }];
  let arguments = (ins Gk_Tensor:$input, Variadic<Index>:$sizes);
}

def Gk_TransposeOp : Gk_ViewOp<"transpose", "`permutation` $permutation", Gk_SameElements> {
  let summary = "Reorders axes: axis i of the result is axis permutation[i] of the input";
  let description = [{
    ```mlir
    %y = gk.transpose %x permutation [2, 0, 1] : tensor<2x3x4xf32> -> tensor<4x2x3xf32>
    ```
  }];
  let arguments = (ins Gk_Tensor:$input, DenseI64ArrayAttr:$permutation);
}

def Gk_SliceOp : Gk_ViewOp<"slice",
    !strconcat("`starts` custom<DynamicIndexList>($dynamic_starts, $starts) `steps` $steps ",
               Gk_SizesSyntax),
    !listconcat(Gk_SameElements, [AttrSizedOperandSegments])> {
  let summary = "result[i] = input[start + step * i], on each axis";
  let description = [{
    A step may be negative but not 0. Every index that is read lies within the input.

    ```mlir
    %y = gk.slice %x starts [0, 7] steps [1, -2] : tensor<4x8xf32> -> tensor<4x4xf32>
    ```
  }];
  let arguments = (ins Gk_Tensor:$input, Variadic<Index>:$dynamic_starts, Variadic<Index>:$sizes,
                       DenseI64ArrayAttr:$starts, DenseI64ArrayAttr:$steps);
}

def Gk_TileOp : Gk_ViewOp<"tile", "`repeats` custom<DynamicIndexList>($dynamic_repeats, $repeats)",
                          Gk_SameElements> {
  let summary = "Repeats the whole input along each axis";
  let description = [{
    ```mlir
    %y = gk.tile %x repeats [2, 1] : tensor<4x8xf32> -> tensor<8x8xf32>
    ```
  }];
  let arguments = (ins Gk_Tensor:$input, Variadic<Index>:$dynamic_repeats,
                       DenseI64ArrayAttr:$repeats);
}

def Gk_WindowsOp : Gk_ViewOp<"windows",
    "`axis` $axis `size` $size `stride` $stride `dilation` $dilation", Gk_SameElements> {
  let summary = "Sliding windows along an axis";
  let description = [{
    The axis becomes two, the window and the place within it:
    `result[..., w, k, ...] = input[..., w * stride + k * dilation, ...]`, for every window that
    fits. Reducing the windows is pooling, and multiplying them by a filter is convolution.

    ```mlir
    %y = gk.windows %x axis 1 size 3 stride 2 dilation 1 : tensor<4x9xf32> -> tensor<4x4x3xf32>
    ```
  }];
  let arguments = (ins Gk_Tensor:$input, Gk_IntAttr:$axis,
                       ConfinedAttr<Gk_IntAttr, [IntPositive]>:$size,
                       ConfinedAttr<Gk_IntAttr, [IntPositive]>:$stride,
                       ConfinedAttr<Gk_IntAttr, [IntPositive]>:$dilation);
  let hasFolder = 0;
}

def Gk_AsRealOp : Gk_ViewOp<"as_real", "", [Gk_SharesMemory]> {
  let summary = "Views complex numbers as a trailing axis of real and imaginary parts";
  let arguments = (ins Gk_ComplexTensor:$input);
  let hasVerifier = 1;
}

def Gk_AsComplexOp : Gk_ViewOp<"as_complex", "", [Gk_SharesMemory]> {
  let summary = "Views a trailing axis of size 2 as complex numbers";
  let arguments = (ins Gk_FloatTensor:$input);
  let hasVerifier = 1;
}

#endif // GK_DIALECT_VIEWOPS_TD
