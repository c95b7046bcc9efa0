// The ops that StableHLO's conversion to linalg leaves behind, as its specification defines them.

#include "FromStablehlo.h"

#include "Importer.h"
#include "ScalarRegion.h"

#include "Dialect/ErrorTrap.h"
#include "Expand/Expanders/Formulas.h"
#include "Expand/Expanders/Places.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace gk;

/// Whether the region is one block that maps `arguments` to `results`.
static bool hasSignature(Region &region, TypeRange arguments, TypeRange results) {
  if (!region.hasOneBlock() || region.front().empty())
    return false;
  Operation &end = region.front().back();
  return end.getName().getStringRef() == "stablehlo.return" && end.getNumResults() == 0 &&
         llvm::equal(region.getArgumentTypes(), arguments) &&
         llvm::equal(end.getOperandTypes(), results);
}

static Attribute getProperty(Operation *op, StringRef name) {
  auto properties = dyn_cast_or_null<DictionaryAttr>(op->getPropertiesAsAttribute());
  return (properties ? properties : op->getAttrDictionary()).get(name);
}

/// Moves a region that ends in `stablehlo.return`, and makes it end in `scf.yield`.
static void moveBranch(Region &from, Region &to) {
  to.takeBody(from);
  Operation *end = &to.front().back();
  IRRewriter(end).replaceOpWithNewOp<scf::YieldOp>(end, end->getOperands());
}

/// A `while` carries even its weights. This makes its regions use them directly, and says which of
/// its values it still carries.
static llvm::BitVector passFixedValuesAround(Operation *op) {
  Block &test = op->getRegion(0).front(), &body = op->getRegion(1).front();
  llvm::BitVector isFixed(op->getNumOperands());
  for (auto [number, first] : llvm::enumerate(op->getOperands())) {
    if (body.back().getOperand(number) != body.getArgument(number))
      continue;
    isFixed.set(number);
    for (Value same : std::initializer_list<Value>{test.getArgument(number),
                                                   body.getArgument(number), op->getResult(number)})
      same.replaceAllUsesWith(first);
  }
  op->eraseOperands(isFixed);
  body.back().eraseOperands(isFixed);
  test.eraseArguments(isFixed);
  body.eraseArguments(isFixed);
  return isFixed.flip();
}

static void convertWhile(Operation *op) {
  IRRewriter ir(op);
  TypeRange carried = op->getResultTypes();
  if (op->getNumRegions() != 2 || !llvm::equal(op->getOperandTypes(), carried) ||
      !hasSignature(op->getRegion(0), carried, RankedTensorType::get({}, ir.getI1Type())) ||
      !hasSignature(op->getRegion(1), carried, carried))
    return;
  llvm::BitVector isCarried = passFixedValuesAround(op);
  auto loop = scf::WhileOp::create(ir, op->getLoc(), op->getOperandTypes(), op->getOperands());
  loop.getBefore().takeBody(op->getRegion(0));
  moveBranch(op->getRegion(1), loop.getAfter());
  Operation *end = &loop.getBeforeBody()->back();
  ir.setInsertionPoint(end);
  Value goesOn = tensor::ExtractOp::create(ir, end->getLoc(), end->getOperand(0), ValueRange());
  ir.replaceOpWithNewOp<scf::ConditionOp>(end, goesOn, loop.getBeforeArguments());
  for (auto [number, result] : llvm::zip(isCarried.set_bits(), loop.getResults()))
    op->getResult(number).replaceAllUsesWith(result);
  op->erase();
}

/// An `if` chooses by an i1. A `case` chooses by an i32, and takes its last branch for any other.
static void convertBranches(Operation *op, bool isCase) {
  IRRewriter ir(op);
  Location location = op->getLoc();
  TypeRange results = op->getResultTypes();
  Type selector = RankedTensorType::get({}, isCase ? ir.getI32Type() : ir.getI1Type());
  if (!llvm::equal(op->getOperandTypes(), TypeRange(selector)) ||
      (isCase ? op->getNumRegions() < 2 : op->getNumRegions() != 2) ||
      !llvm::all_of(op->getRegions(), [&](Region &r) { return hasSignature(r, {}, results); }))
    return;
  Value choice = tensor::ExtractOp::create(ir, location, op->getOperand(0), ValueRange());
  if (isCase)
    choice = arith::IndexCastOp::create(ir, location, ir.getIndexType(), choice);
  scf::IfOp outer, inner;
  for (Region &branch : op->getRegions().drop_back()) {
    if (inner)
      ir.createBlock(&inner.getElseRegion());
    Value isTaken = choice;
    if (isCase) {
      Value number = arith::ConstantIndexOp::create(ir, location, branch.getRegionNumber());
      isTaken = arith::CmpIOp::create(ir, location, arith::CmpIPredicate::eq, choice, number);
    }
    inner = scf::IfOp::create(ir, location, results, isTaken);
    moveBranch(branch, inner.getThenRegion());
    if (outer)
      scf::YieldOp::create(ir, location, inner.getResults());
    else
      outer = inner;
  }
  moveBranch(op->getRegions().back(), inner.getElseRegion());
  ir.replaceOp(op, outer);
}

void gk::convertStablehloControlFlow(Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (name == "stablehlo.while")
    convertWhile(op);
  else if (name == "stablehlo.if" || name == "stablehlo.case")
    convertBranches(op, name == "stablehlo.case");
}

namespace {

/// The fields of a `#stablehlo.scatter<...>`.
struct ScatterAxes {
  Shape window, inserted, inputBatch, indexBatch, indexed;
  int64_t indexVector = 0;
};

} // namespace

static std::optional<ScatterAxes> readScatterAxes(Operation *op) {
  std::string printed;
  llvm::raw_string_ostream(printed) << getProperty(op, "scatter_dimension_numbers");
  StringRef text = printed;
  if (!text.consume_front("#stablehlo.scatter<") || !text.consume_back(">") ||
      text.find_first_of("<{(") != StringRef::npos || text.count('[') > 5)
    return std::nullopt;
  ErrorTrap trap(op->getContext());
  auto fields =
      dyn_cast_or_null<DictionaryAttr>(parseAttribute(("{" + text + "}").str(), op->getContext()));
  if (!fields)
    return std::nullopt;
  auto toAxis = [](Attribute axis) { return getConstantIntValue(axis).value_or(-1); };
  auto list = [&](StringRef name) {
    auto axes = fields.getAs<ArrayAttr>(name);
    return axes ? Shape(llvm::map_range(axes, toAxis)) : Shape();
  };
  Attribute indexVector = fields.get("index_vector_dim");
  return ScatterAxes{list("update_window_dims"),           list("inserted_window_dims"),
                     list("input_batching_dims"),          list("scatter_indices_batching_dims"),
                     list("scatter_dims_to_operand_dims"), indexVector ? toAxis(indexVector) : 0};
}

/// The axes below `rank` that are not listed.
static Shape listOtherAxes(int64_t rank, ShapeRef listed) {
  return llvm::filter_to_vector(llvm::seq(rank),
                                [&](int64_t axis) { return !llvm::is_contained(listed, axis); });
}

static bool fitsScatter(const ScatterAxes &axes, Tensor x, Tensor indices, Tensor updates) {
  auto areWithin = [](ShapeRef list, Tensor tensor) {
    return listOtherAxes(tensor.getRank(), list).size() + list.size() == tensor.getShape().size();
  };
  Shape unwindowed = axes.inserted, unscattered = axes.indexBatch;
  unwindowed.append(axes.inputBatch);
  unscattered.push_back(axes.indexVector);
  return areWithin(axes.window, updates) && areWithin(unwindowed, x) &&
         areWithin(axes.indexed, x) && areWithin(unscattered, indices) &&
         axes.inputBatch.size() == axes.indexBatch.size() &&
         std::ssize(axes.window) + std::ssize(unwindowed) == x.getRank() &&
         std::ssize(axes.window) + indices.getRank() - 1 == updates.getRank() &&
         indices.getShape()[axes.indexVector] == std::ssize(axes.indexed) &&
         indices.getElementType().isInteger() && x.getElementType() == updates.getElementType();
}

/// How the region combines an element with its update: by nothing if it replaces it.
static FailureOr<std::optional<Combiner>> matchUpdate(Block &body) {
  Value result = body.back().getOperand(0);
  if (result == body.getArgument(1))
    return std::optional<Combiner>();
  Operation *step = result.getDefiningOp();
  if (!step || !llvm::is_contained(step->getOperands(), body.getArgument(0)) ||
      !llvm::is_contained(step->getOperands(), body.getArgument(1)))
    return failure();
  return TypeSwitch<Operation *, FailureOr<std::optional<Combiner>>>(step)
      .Case([](AddOp) { return std::optional(Combiner::Sum); })
      .Case([](MulOp) { return std::optional(Combiner::Product); })
      .Case([](MaxOp) { return std::optional(Combiner::Max); })
      .Case([](MinOp) { return std::optional(Combiner::Min); })
      .Default([](Operation *) { return failure(); });
}

Expansion gk::expandStablehloScatter(Operation *op, Emitter &emit) {
  std::optional<ScatterAxes> axes = readScatterAxes(op);
  if (!axes || op->getNumOperands() != 3 || op->getNumRegions() != 1 ||
      !llvm::all_of(op->getOperandTypes(), isRealTensor))
    return emit.decline("it needs one input, and `scatter_dimension_numbers`");
  Tensor x = importTensor(emit, op->getOperand(0)), indices = importTensor(emit, op->getOperand(1));
  Tensor updates = importTensor(emit, op->getOperand(2));
  if (axes->indexVector == indices.getRank())
    indices = insertAxis(indices, -1);
  Type scalar = x.getType().clone(Shape());
  if (!fitsScatter(*axes, x, indices, updates) ||
      !hasSignature(op->getRegion(0), {scalar, scalar}, scalar))
    return emit.decline("its axes or its region do not fit its operands");
  FailureOr<std::optional<Combiner>> combiner = matchUpdate(op->getRegion(0).front());
  if (failed(combiner))
    return emit.decline("it neither replaces, adds, multiplies nor takes a maximum or minimum");

  // The loops are the axes of the updates.
  IndexSpace loops(emit, updates.getSizes());
  auto toLoop = Subscript::ofLoop;
  Subscripts at(x.getRank());
  Subscripts atIndices(llvm::map_range(listOtherAxes(updates.getRank(), axes->window), toLoop));
  atIndices.insert(atIndices.begin() + axes->indexVector, Subscript());
  Shape unwindowed = axes->inserted;
  unwindowed.append(axes->inputBatch);
  for (auto [axis, loop] : llvm::zip_equal(listOtherAxes(x.getRank(), unwindowed), axes->window))
    at[axis] = toLoop(loop);
  for (auto [axis, indexAxis] : llvm::zip_equal(axes->inputBatch, axes->indexBatch))
    at[axis] = atIndices[indexAxis];
  for (auto [entry, axis] : llvm::enumerate(axes->indexed)) {
    atIndices[axes->indexVector].offset = static_cast<int64_t>(entry);
    at[axis].computed = loops.read(toIndex(indices), atIndices);
  }
  return loops.write(*combiner, x, at, updates);
}

Expansion gk::expandStablehloReduce(Operation *op, Emitter &emit) {
  auto axes = dyn_cast_or_null<DenseI64ArrayAttr>(getProperty(op, "dimensions"));
  if (!axes || op->getNumOperands() != 2 || op->getNumRegions() != 1 ||
      !llvm::all_of(op->getOperandTypes(), isRealTensor))
    return emit.decline("it needs one input, and `dimensions`");
  Tensor x = importTensor(emit, op->getOperand(0)), start = importTensor(emit, op->getOperand(1));
  Type scalar = x.getType().clone(Shape());
  if (start.getType() != scalar || !hasSignature(op->getRegion(0), {scalar, scalar}, scalar))
    return emit.decline("its region does not fit its operands");
  if (llvm::is_contained(x.getShape(), 0))
    return broadcastTo(start, llvm::map_to_vector(listOtherAxes(x.getRank(), axes.asArrayRef()),
                                                  [&](int64_t axis) { return x.getSize(axis); }));
  if (!axes.empty())
    return emit.decline("a reduction of several elements must be converted to linalg first");
  Block &body = op->getRegion(0).front();
  Tensor y = mapOverElements(emit, body, body.back().getOperand(0), {like(x, start), x});
  return y ? Expansion(y) : emit.decline("its region is not elementwise");
}

// Stable sorts by each key in turn, the weightiest last.
Expansion gk::expandStablehloSort(Operation *op, Emitter &emit) {
  if (op->getNumRegions() != 1 || !llvm::equal(op->getOperandTypes(), op->getResultTypes()) ||
      failed(verifyCompatibleShapes(op->getOperandTypes())))
    return emit.decline("it needs a comparator, and operands and results of one shape");
  Sizes sizes = importSizes(emit, op->getOperand(0));
  SmallVector<Tensor> sorted;
  SmallVector<Type> scalars;
  for (Value x : op->getOperands()) {
    sorted.push_back(exactly(sizes, importTensor(emit, x)));
    scalars.append(2, tensorType(x).clone(Shape()));
  }
  Attribute given = getProperty(op, "dimension");
  int64_t rank = std::ssize(sizes), axis = given ? getConstantIntValue(given).value_or(rank) : -1;
  Type truth = RankedTensorType::get({}, emit.getOpBuilder().getI1Type());
  if (axis < -rank || axis >= rank || !hasSignature(op->getRegion(0), scalars, truth))
    return emit.decline("its axis or its region do not fit its operands");

  Block &comparator = op->getRegion(0).front();
  SmallVector<SortKey> keys = findSortKeys(comparator);
  if (keys.empty())
    return emit.decline("its comparator does not compare keys by `<` or `>`");
  for (auto [scalar, descending] : llvm::reverse(keys)) {
    SmallVector<Tensor> pairs;
    for (Tensor x : sorted)
      pairs.append(2, x);
    Tensor key = mapOverElements(emit, comparator, scalar, pairs);
    if (!key)
      return emit.decline("its keys are not elementwise");
    Tensor order = argsort(key, axis, key.getSize(axis), descending);
    for (Tensor &x : sorted)
      x = takeAlong(x, order, axis);
  }
  return sorted;
}
