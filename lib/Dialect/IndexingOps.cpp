// Concat, pad, gather, scatter, and the check of their indices.

#include "Families.h"
#include "OpSupport.h"
#include "Resources.h"

using namespace mlir;
using namespace gk;

#define GET_OP_CLASSES
#include "gk/Dialect/IndexingOps.cpp.inc"

template <>
void GkDialect::addFamily<IndexingFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/IndexingOps.cpp.inc"
      >();
}

LogicalResult ConcatOp::verify() {
  return verifyResultShape(*this,
                           inferConcatShape(llvm::map_to_vector(getInputs(), shapeOf), getAxis()));
}

OpFoldResult ConcatOp::fold(FoldAdaptor adaptor) {
  if (getInputs().size() == 1)
    return getInputs().front();
  if (!llvm::all_of(adaptor.getInputs(), llvm::IsaAndPresentPred<DenseElementsAttr>))
    return {};
  return foldByIndex(getType(), [&](ShapeRef at) {
    Shape index(at);
    size_t part = 0;
    while (index[getAxis()] >= shapeOf(getInputs()[part])[getAxis()])
      index[getAxis()] -= shapeOf(getInputs()[part++])[getAxis()];
    return elementAt(cast<DenseElementsAttr>(adaptor.getInputs()[part]), index);
  });
}

LogicalResult PadOp::verify() {
  if (getPadding().getType().getRank() != 0)
    return emitOpError() << "pads with " << getPadding().getType() << ", which is not of rank 0";
  return verifyResultShape(*this, inferPadShape(shapeOf(getInput()), getLow(), getHigh()));
}

OpFoldResult PadOp::fold(FoldAdaptor) {
  bool padsNothing = allAre(getLow(), 0) && allAre(getHigh(), 0);
  return padsNothing ? getInput() : OpFoldResult();
}

LogicalResult GatherOp::verify() {
  return verifyResultShape(*this,
                           inferGatherShape(shapeOf(getInput()), shapeOf(getIndices()), getAxis()));
}

OpFoldResult GatherOp::fold(FoldAdaptor adaptor) {
  auto input = dyn_cast_or_null<DenseElementsAttr>(adaptor.getInput());
  auto indices = dyn_cast_or_null<DenseElementsAttr>(adaptor.getIndices());
  if (!input || !indices)
    return {};
  int64_t axis = getAxis(), indexRank = indices.getType().getRank();
  return foldByIndex(getType(), [&](ShapeRef at) -> Attribute {
    Shape index(at.take_front(axis));
    index.push_back(toInt64(elementAt(indices, at.slice(axis, indexRank))));
    llvm::append_range(index, at.drop_front(axis + indexRank));
    if (index[axis] < 0 || index[axis] >= input.getType().getDimSize(axis))
      return mlir::Builder(getContext()).getZeroAttr(input.getElementType());
    return elementAt(input, index);
  });
}

LogicalResult ScatterOp::verify() {
  ShapeRef input = shapeOf(getInput()), indices = shapeOf(getIndices());
  ShapeRef updates = shapeOf(getUpdates());
  if (input.empty() || indices.size() != 1 || updates.size() != input.size() ||
      failed(verifyCompatibleShape(updates.take_front(), indices)) ||
      failed(verifyCompatibleShape(updates.drop_front(), input.drop_front())))
    return emitOpError() << "shapes " << formatShape(input) << ", " << formatShape(indices)
                         << " and " << formatShape(updates)
                         << " are not (rows, rest...), (n) and (n, rest...)";
  return success();
}

LogicalResult CheckIndexOp::verify() {
  ShapeRef shape = shapeOf(getIndices());
  int64_t count = std::ssize(getSizes());
  if (getNonzero() && (count > 0 || getFromEnd() || getIgnore()))
    return emitOpError("takes no other rule beside 'nonzero'");
  if (count == 0 && !getNonzero())
    return emitOpError("needs a size");
  if (count > 1 && (shape.empty() || shape.back() != count))
    return emitOpError() << "has " << count << " sizes, but indices of shape " << formatShape(shape)
                         << " do not end in " << count;
  return success();
}

std::optional<std::pair<int64_t, int64_t>> gk::findBadIndex(DenseIntElementsAttr indices,
                                                            ShapeRef sizes, bool fromEnd,
                                                            std::optional<int64_t> ignore) {
  bool hasSign = !isUnsigned(indices.getElementType());
  for (auto [at, number] : llvm::enumerate(indices)) {
    if (indices.isSplat() && at == sizes.size())
      break;
    int64_t index =
        hasSign ? number.getSExtValue() : static_cast<int64_t>(number.getLimitedValue(INT64_MAX));
    int64_t size = sizes[at % sizes.size()];
    if ((index >= size || index < (fromEnd && size > 0 ? -size : 0)) && index != ignore)
      return {{index, size}};
  }
  return std::nullopt;
}

OpFoldResult CheckIndexOp::fold(FoldAdaptor adaptor) {
  if (llvm::is_contained(shapeOf(getIndices()), 0))
    return getIndices();
  if (llvm::is_contained(adaptor.getSizes(), nullptr))
    return {};
  auto indices = dyn_cast_if_present<DenseIntElementsAttr>(toDense(adaptor.getIndices()));
  if (indices && getNonzero())
    return llvm::any_of(indices, std::mem_fn(&APInt::isZero)) ? OpFoldResult() : getIndices();
  auto sizes = llvm::map_to_vector(adaptor.getSizes(), toInt64);
  bool holds = indices && !findBadIndex(indices, sizes, getFromEnd(), getIgnore());
  return holds ? getIndices() : OpFoldResult();
}
