#ifndef GK_DIALECT_BUFFERATTRS_TD
#define GK_DIALECT_BUFFERATTRS_TD

include "gk/Dialect/Base.td"

class Gk_Places<string about> : OptionalParameter<"::llvm::ArrayRef<::gk::Place>", about> {
  let cppStorageType = "::llvm::SmallVector<::gk::Place>";
  let allocator = "$_dst = $_allocator.copyInto($_self);";
  let comparator = "$_lhs.equals($_rhs)";
  let parser = "::gk::parsePlaces($_parser)";
  let printer = "::gk::printPlaces($_printer, $_self)";
}

def Gk_BuffersAttr : Gk_Attr<"Buffers", "buffers"> {
  let summary = "The memory that a kernel writes";
  let description = [{
    `--gk-plan-buffers` puts it on each kernel, [branch and loop](plan.md#buffers), as `gk.buffers`.

    ```mlir
    #gk.buffers<results = [slot 0, result 1, argument 2], temporaries = [slot 1]>
    ```

    | Place | What it is | What may live there |
    |---|---|---|
    | `slot N` | A part of the workspace, as large as the largest tensor in it | Tensors that are not needed at the same time |
    | `result N` | The caller's buffer for a result of the function | The tensor that is returned as that result |
    | `argument N` | The caller's buffer for an argument | The argument, and then the result whose `gk.overwrites` names it |

    A constant lives in its `gk.constant`, and a reshape or a checked index where its operand does.
    A kernel works *in place* if a result has the place of one of its operands. It must then read
    only the element that it is about to write.
  }];
  let parameters = (ins Gk_Places<"A place for each of the kernel's results">:$results,
                        Gk_Places<"A slot for each array that its schedule needs">:$temporaries);
  let extraClassDeclaration = [{
    /// Its name on a kernel.
    static constexpr ::llvm::StringLiteral key = "gk.buffers";

    /// Whether `attribute` suits the kernel `op`. lib/Codegen/Memory checks the rest.
    static ::llvm::LogicalResult verifyOn(::mlir::Operation *op, ::mlir::Attribute attribute);
  }];
}

#endif // GK_DIALECT_BUFFERATTRS_TD
