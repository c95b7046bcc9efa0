// Concat, pad, gather, scatter, and the check of their indices.

#include "Families.h"
#include "Resources.h"
#include "SizeRule.h"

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

void ConcatOp::inferSizes(SizeRule &rule) {
  if (getInputs().empty())
    return rule.fail("there is nothing to concatenate");
  SizeFormulas sizes = sizesOf(getInputs().front());
  if (!rule.check(checkAxis(getAxis(), std::ssize(sizes))))
    return;
  for (Value input : getInputs().drop_front()) {
    SizeFormulas part = sizesOf(input);
    bool fits = part.size() == sizes.size();
    for (int64_t axis = 0; fits && axis < std::ssize(sizes); ++axis)
      fits = axis == getAxis() || rule.unify(sizes[axis], part[axis]);
    if (!fits)
      return rule.fail("shapes {0} and {1} differ in more than axis {2}",
                       formatShape(shapeOf(getInputs().front())), formatSizes(part), getAxis());
    sizes[getAxis()] = std::move(sizes[getAxis()]) + part[getAxis()];
  }
  rule.giveNew(sizes);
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

static void padSizes(SizeRule &rule, SizeFormulas sizes, ShapeRef lows, ShapeRef highs) {
  for (ShapeRef side : {lows, highs})
    if (side.size() != sizes.size() || llvm::any_of(side, [](int64_t n) { return n < 0; }))
      return rule.fail("padding {0} needs a count of 0 or more for each axis of {1}",
                       formatShape(side), formatSizes(sizes));
  for (auto [size, low, high] : llvm::zip_equal(sizes, lows, highs))
    size = size + (SizeFormula(low) + high);
  rule.giveNew(sizes);
}

llvm::Expected<Shape> gk::inferPadShape(ShapeRef input, ShapeRef low, ShapeRef high) {
  SizeRule rule;
  padSizes(rule, sizesOf(input), low, high);
  return rule.getStaticResult();
}

void PadOp::inferSizes(SizeRule &rule) {
  if (getPadding().getType().getRank() != 0)
    return rule.fail("pads with '{0}', which is not of rank 0", getPadding().getType());
  padSizes(rule, sizesOf(getInput()), getLow(), getHigh());
}

OpFoldResult PadOp::fold(FoldAdaptor) {
  bool padsNothing = allAre(getLow(), 0) && allAre(getHigh(), 0);
  return padsNothing ? getInput() : OpFoldResult();
}

static void gatherSizes(SizeRule &rule, SizeFormulas sizes, const SizeFormulas &indices,
                        int64_t axis) {
  if (!rule.check(checkAxis(axis, std::ssize(sizes))))
    return;
  sizes.insert(sizes.erase(sizes.begin() + axis), indices.begin(), indices.end());
  rule.giveNew(sizes);
}

llvm::Expected<Shape> gk::inferGatherShape(ShapeRef input, ShapeRef indices, int64_t axis) {
  SizeRule rule;
  gatherSizes(rule, sizesOf(input), sizesOf(indices), axis);
  return rule.getStaticResult();
}

void GatherOp::inferSizes(SizeRule &rule) {
  gatherSizes(rule, sizesOf(getInput()), sizesOf(getIndices()), getAxis());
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

void ScatterOp::inferSizes(SizeRule &rule) {
  SizeFormulas input = sizesOf(getInput()), indices = sizesOf(getIndices());
  SizeFormulas updates = sizesOf(getUpdates());
  bool fits = !input.empty() && indices.size() == 1 && updates.size() == input.size();
  for (size_t axis = 0; fits && axis < input.size(); ++axis) {
    SizeFormula size = axis == 0 ? indices.front() : input[axis];
    fits = rule.unify(size, updates[axis]);
  }
  if (!fits)
    return rule.fail("shapes {0}, {1} and {2} are not (rows, rest...), (n) and (n, rest...)",
                     formatSizes(input), formatSizes(indices), formatSizes(updates));
  rule.give(input);
}

void CheckIndexOp::inferSizes(SizeRule &rule) { rule.give(sizesOf(getIndices())); }

StringRef CheckIndexOp::getComplaint() {
  if (auto because = (*this)->getAttrOfType<StringAttr>(GkDialect::becauseAttr))
    return because;
  return getNonzero() ? "divides an integer by zero" : "an index is outside the size";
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
