#ifndef GK_DIALECT_CONTRACTIONATTRS_TD
#define GK_DIALECT_CONTRACTIONATTRS_TD

include "gk/Dialect/ScheduleAttrs.td"

def Gk_TilesField : Gk_Field<"::llvm::ArrayRef<::gk::TileShape>", "Tiles",
                             "The shapes of tiles, as ROWSxCOLUMNS: widest first, then tallest first"> {
  let cppStorageType = "::llvm::SmallVector<::gk::TileShape>";
  let allocator = "$_dst = $_allocator.copyInto($_self);";
  let comparator = "::llvm::equal($_lhs, $_rhs)";
}

def Gk_ContractionAttr : Gk_Attr<"Contraction", "contraction"> {
  let summary = "A matrix product or a convolution, in tiles that a microkernel keeps in registers";
  let description = [{
    One factor is cut into panels, each as wide as a tile. The other is read one element at a time.
    In the fields, columns are what the panels are cut along, and rows belong to the other factor.
    So with `panel_factor = lhs` they describe the transposed product. A convolution's `lhs` is its
    filter.

    | `panels` | Meaning | Needs |
    |---|---|---|
    | `copied` | Each call copies a block at a time into scratch memory | |
    | `packed` | `--gk-pack-constants` lays them out at compile time | A constant that the kernel reads nowhere else |
    | `in_place` | They are read where they lie | Consecutive columns, enough to fill a tile |

    ```mlir
    #gk.contraction<microkernel = avx2_f32, panel_factor = rhs, panels = packed, tiles = [6x16],
                    block_rows = 192, block_terms = 512>
    ```
  }];
  let parameters = (ins
    Gk_KeywordField<"The row of the table of microkernels">:$microkernel,
    Gk_KeywordField<"The factor that is cut into panels: `lhs` or `rhs`">:$panel_factor,
    Gk_KeywordField<"`copied`, `packed` or `in_place`">:$panels,
    Gk_TilesField:$tiles,
    Gk_NumberField<"The most rows that a thread takes at a time, rounded up to whole tiles">:$block_rows,
    Gk_NumberField<"The most columns: one panel, unless panels are read in place">:$block_columns,
    Gk_NumberField<"The terms that a tile adds up before it leaves the registers">:$block_terms,
    OptionalParameter<"::mlir::Attribute",
                      "How to widen `lhs` first, if it is too narrow for the microkernel">:$widen_lhs,
    OptionalParameter<"::mlir::Attribute", "The same for `rhs`">:$widen_rhs);
}

def Gk_PackingAttr : Gk_Attr<"Packing", "packing"> {
  let summary = "Which elements of a tensor a packed copy holds, and in what order";
  let description = [{
    The copy holds a view of the tensor, whose shape is `sizes`. Element `i` of the view is the
    tensor's element `offset + i . strides`, counted in row-major order. Each axis of the view is
    cut into pieces of its entry in `tiles`, and zeros fill the last piece. The copy has an axis
    that counts the pieces for each axis of the view, and then one for each tile above 1.

    A matrix of 64 rows and 40 columns, as three panels in a `tensor<3x64x16xf32>`:

    ```mlir
    #gk.packing<offset = 0, sizes = [40, 64], strides = [1, 40], tiles = [16, 1]>
    ```
  }];
  let parameters = (ins
    AttrOrTypeParameter<"int64_t", "Where the view starts">:$offset,
    Gk_NumbersField<"The view's shape">:$sizes,
    Gk_NumbersField<"The step in the tensor for each axis of the view">:$strides,
    Gk_NumbersField<"The length of a piece of each axis">:$tiles);
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    /// The shape of the copy.
    ::llvm::SmallVector<int64_t> getPackedShape() const;
  }];
}

#endif // GK_DIALECT_CONTRACTIONATTRS_TD
