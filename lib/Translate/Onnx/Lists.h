// ONNX's sequences and optionals, which exist only while a model is read.

#ifndef GK_LIB_TRANSLATE_ONNX_LISTS_H
#define GK_LIB_TRANSLATE_ONNX_LISTS_H

#include "Node.h"

namespace gk::onnx_import {

/// Some neighbouring elements of a sequence.
struct Part {
  enum Kind : int8_t {
    One,
    /// Elements of one shape, as the rows of the tensor. Their number may be dynamic.
    Stack,
    /// Those that earlier trips of a loop have appended. The tensor only tells one list from
    /// another.
    Unseen
  };
  Tensor tensor;
  Kind kind = One;

  bool operator==(const Part &other) const {
    return tensor.getValue() == other.tensor.getValue() && kind == other.kind;
  }
};
using List = llvm::SmallVector<Part>;

/// A value that stands for the list where a name needs one. Only `readList` may look at it.
Tensor makeList(Builder &emit, llvm::ArrayRef<Part> list);
List readList(Node &op, Tensor value);

/// The same for an optional without a value. One with a value is just that value.
Tensor makeNothing(Builder &emit);

bool isList(Tensor value);
bool isNothing(Tensor value);
inline bool isTensor(Tensor value) { return !isList(value) && !isNothing(value); }

/// The elements as the rows of one tensor.
Tensor stack(Node &op, llvm::ArrayRef<Part> list);
/// `position`, in a call that fails unless it lies in [0, `count`).
Size requirePosition(Node &op, Size position, Size count);
/// The element at a position that may be dynamic. The others may have other sizes.
Tensor pick(Node &op, llvm::ArrayRef<Part> list, Size position);
/// The elements, joined along an axis that they have.
Tensor join(Node &op, llvm::ArrayRef<Part> list, int64_t axis);

/// `x`, with one axis in another place.
Tensor moveAxis(Tensor x, int64_t from, int64_t to);

} // namespace gk::onnx_import

#endif // GK_LIB_TRANSLATE_ONNX_LISTS_H
