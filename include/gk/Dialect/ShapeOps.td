#ifndef GK_DIALECT_SHAPEOPS_TD
#define GK_DIALECT_SHAPEOPS_TD

include "gk/Dialect/Base.td"

class Gk_ShapeOp<string mnemonic, list<Trait> traits = []>
    : Gk_CompositeOp<mnemonic, traits # [AllElementTypesMatch<["input", "result"]>]> {
  let results = (outs Gk_Tensor:$result);
  let hasVerifier = 1;
}

def Gk_ExpandDimsOp : Gk_ShapeOp<"expand_dims", [Gk_Reshaping]> {
  let summary = "Inserts axes of size 1";
  let description = [{
    `axis` is one integer or a list. Each inserts a 1 into the shape as it stands after the earlier
    ones, and lies in [-r - 1, r] for that rank r.

    ```mlir
    %y = gk.expand_dims %x axis -1 : tensor<2x3xf32> -> tensor<2x3x1xf32>
    %z = gk.expand_dims %x axis [2, 0] : tensor<2x3xf32> -> tensor<1x2x3x1xf32>
    ```
  }];
  let arguments = (ins Gk_Tensor:$input, DenseI64ArrayAttr:$axis);
  let assemblyFormat = [{
    $input `axis` custom<AxisList>($axis) attr-dict `:` type($input) `->` type($result)
  }];
}

def Gk_SqueezeOp : Gk_ShapeOp<"squeeze", [Gk_Reshaping]> {
  let summary = "Drops axes of size 1";
  let description = [{
    Drops the listed axes that have size 1, and ignores the other listed ones. With no list, or an
    empty one, every axis is listed. Negative axes count from the end, and none may repeat.

    Whether a listed `?` is dropped follows from the result's type, which must leave no doubt. That
    a dropped one is 1 is checked at run time.

    ```mlir
    %y = gk.squeeze %x axis [0, -1] : tensor<1x3x1xf32> -> tensor<3xf32>
    ```
  }];
  let arguments = (ins Gk_Tensor:$input, OptionalAttr<DenseI64ArrayAttr>:$axis);
  let assemblyFormat = [{
    $input (`axis` custom<AxisList>($axis)^)? attr-dict `:` type($input) `->` type($result)
  }];
  let extraClassDeclaration = [{
    /// The axes of the input that the result lacks, ascending.
    ::llvm::SmallVector<int64_t> getDroppedAxes();
  }];
}

def Gk_ExpandOp : Gk_ShapeOp<"expand"> {
  let summary = "Repeats axes of size 1 to reach a shape";
  let description = [{
    The target is either the attribute `shape` or `shape_tensor`, an `i64` tensor of static length.
    It aligns at the right and has at least the input's rank. -1 keeps the input's size, and is an
    error on a new leading axis. Only size 1 may change, to any size, 0 included.

    ```mlir
    %y = gk.expand %x shape [2, -1, 8] : tensor<4x1xf32> -> tensor<2x4x8xf32>
    %z = gk.expand %x, %shape : tensor<4x1xf32>, tensor<2xi64> -> tensor<4x?xf32>
    ```
  }];
  let arguments = (ins Gk_Tensor:$input, Optional<1DTensorOf<[I64]>>:$shape_tensor,
                       OptionalAttr<DenseI64ArrayAttr>:$shape);
  let assemblyFormat = [{
    $input (`,` $shape_tensor^)? (`shape` $shape^)? attr-dict
    `:` type($input) (`,` type($shape_tensor)^)? `->` type($result)
  }];
}

def Gk_ExpandAsOp : Gk_ShapeOp<"expand_as"> {
  let summary = "Repeats axes of size 1 to reach the shape of another tensor";
  let description = [{
    As `gk.expand`, to either the shape of `other`, whose values are never read, or the attribute
    `target_shape`.

    ```mlir
    %y = gk.expand_as %x, %other : tensor<4x1xf32>, tensor<2x4x8xi32> -> tensor<2x4x8xf32>
    %z = gk.expand_as %x target_shape [4, 8] : tensor<4x1xf32> -> tensor<4x8xf32>
    ```
  }];
  let arguments = (ins Gk_Tensor:$input, Optional<Gk_Tensor>:$other,
                       OptionalAttr<DenseI64ArrayAttr>:$target_shape);
  let assemblyFormat = [{
    $input (`,` $other^)? (`target_shape` $target_shape^)? attr-dict
    `:` type($input) (`,` type($other)^)? `->` type($result)
  }];
}

def Gk_OpaqueOp : Gk_CompositeOp<"opaque"> {
  let summary = "An op that only an expander gives a meaning";
  let description = [{
    Importers make one for each op that they do not know. The registry lists its expanders under
    `op_name`, and they find the source's attributes in `op_attrs`.

    ```mlir
    %y = gk.opaque "Swish"(%x) with {beta = 1.5} : (tensor<8xf32>) -> tensor<8xf32>
    ```
  }];
  let arguments = (ins StrAttr:$op_name, Variadic<Gk_Tensor>:$inputs,
                       OptionalAttr<DictionaryAttr>:$op_attrs);
  let results = (outs Variadic<Gk_Tensor>:$results);
  let assemblyFormat = [{
    $op_name `(` $inputs `)` (`with` $op_attrs^)? attr-dict `:` functional-type($inputs, $results)
  }];
  let hasVerifier = 1;
}

#endif // GK_DIALECT_SHAPEOPS_TD
