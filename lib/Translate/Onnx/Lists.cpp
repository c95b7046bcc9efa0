// A list is a cast of its parts to a tuple. No op of the result reads it, so it is erased.

#include "Lists.h"

#include "gk/Dialect/Loops.h"

#include "mlir/IR/BuiltinOps.h"

using namespace mlir;

namespace gk::onnx_import {

constexpr StringLiteral kindsAttr = "kinds";

Tensor makeList(Builder &emit, ArrayRef<Part> list) {
  OpBuilder &ir = emit.getOpBuilder();
  auto tensors = llvm::map_to_vector(list, [](Part part) { return part.tensor.getValue(); });
  auto kinds = llvm::map_to_vector(list, [](Part part) -> int8_t { return part.kind; });
  return emit.create<UnrealizedConversionCastOp>(
      TypeRange(ir.getTupleType({})), tensors,
      NamedAttribute(kindsAttr, ir.getDenseI8ArrayAttr(kinds)));
}

List readList(Node &op, Tensor value) {
  List list;
  if (!isList(value)) {
    op.refuse("{0} is no sequence", quote(getSourceName(value.getValue())));
    return list;
  }
  Operation *holder = value.getValue().getDefiningOp();
  for (auto [tensor, kind] : llvm::zip_equal(
           holder->getOperands(), holder->getAttrOfType<DenseI8ArrayAttr>(kindsAttr).asArrayRef()))
    list.push_back({op.emit.tensor(tensor), static_cast<Part::Kind>(kind)});
  return list;
}

Tensor makeNothing(Builder &emit) {
  return emit.create<UnrealizedConversionCastOp>(TypeRange(emit.getOpBuilder().getNoneType()),
                                                 ValueRange());
}

bool isList(Tensor value) { return value && isa<TupleType>(value.getValue().getType()); }

bool isNothing(Tensor value) { return value && isa<NoneType>(value.getValue().getType()); }

Tensor moveAxis(Tensor x, int64_t from, int64_t to) {
  auto order = llvm::to_vector(llvm::seq(x.getRank()));
  // After a mistake, x is a placeholder of any rank.
  if (std::max(from, to) >= x.getRank())
    return x;
  order.erase(order.begin() + from);
  order.insert(order.begin() + to, from);
  return transpose(x, order);
}

/// Each part as rows, or a placeholder if they cannot be joined.
static Tensors listRows(Node &op, ArrayRef<Part> list) {
  Tensors rows;
  for (auto [tensor, kind] : list) {
    rows.push_back(kind == Part::Stack ? tensor : insertAxis(tensor, 0));
    if (kind == Part::Unseen)
      op.refuse("reads a sequence that a loop fills, within that loop");
    if (rows.back().getRank() != rows.front().getRank() ||
        tensor.getElementType() != rows.front().getElementType())
      op.refuse("the elements of the sequence differ in rank or in type");
  }
  if (list.empty())
    op.refuse("the sequence is empty");
  return op.hasFailed() ? Tensors{op.emit.fill(0, op.getIntegerType(64), {1, 1})} : rows;
}

Tensor stack(Node &op, ArrayRef<Part> list) {
  Tensors rows = listRows(op, list);
  if (llvm::all_of(rows, [](Tensor part) { return part.getSize(0).isStatic(); }))
    return concat(rows, 0);
  return llvm::accumulate(llvm::drop_begin(rows), rows.front(), appendRows);
}

static Size isAmong(Size index, Size count) {
  return selectSize(Comparison::Lt, index, 0, 0, selectSize(Comparison::Lt, index, count, 1, 0));
}

Size requirePosition(Node &op, Size position, Size count) {
  return op.require(position, isAmong(position, count), "the position is outside the sequence");
}

// Each part gives the element if it has it, and otherwise nothing. So only that one is copied.
Tensor pick(Node &op, ArrayRef<Part> list, Size position) {
  Tensors parts = listRows(op, list);
  Size length = 0;
  for (Tensor rows : parts)
    length = length + rows.getSize(0);
  position = requirePosition(op, position, length);
  if (parts.size() == 1)
    return dropAxes(sliceAxis(parts.front(), 0, position, 1), Axes::only(0));
  Sizes sizes(llvm::drop_begin(parts.front().getSizes()));
  for (Tensor &rows : parts) {
    Size count = rows.getSize(0), isHere = isAmong(position, count);
    for (auto [size, own] : llvm::zip_equal(sizes, Sizes(llvm::drop_begin(rows.getSizes()))))
      size = size.isKnownToEqual(own) ? size : selectSize(Comparison::Eq, isHere, 1, own, size);
    rows = sliceAxis(rows, 0, position * isHere, isHere);
    rows = reshape(rows, product(rows.getSizes()));
    position = position - count;
  }
  return reshape(concat(parts, 0), sizes);
}

Tensor join(Node &op, ArrayRef<Part> list, int64_t axis) {
  Tensors parts = listRows(op, list);
  std::optional<int64_t> place = op.emit.check(normalizeAxis(axis, parts.front().getRank() - 1));
  if (op.hasFailed())
    return parts.front();
  for (auto [rows, part] : llvm::zip_equal(parts, list)) {
    Sizes sizes(llvm::drop_begin(rows.getSizes()));
    sizes[*place] = rows.getSize(0) * sizes[*place];
    rows = part.kind == Part::One ? part.tensor : reshape(moveAxis(rows, 0, *place), sizes);
  }
  return concat(parts, *place);
}

} // namespace gk::onnx_import
