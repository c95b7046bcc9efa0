// Turns each primitive, at the access that its user asks for, into nodes.

#include "NestBuilder.h"

#include "Blocks.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace gk;
using Kind = Node::Kind;

Type gk::getStorageType(Value tensor) {
  Type element = getElementTypeOrSelf(tensor);
  auto complex = dyn_cast<ComplexType>(element);
  return complex ? complex.getElementType() : element;
}

bool gk::isUnrolled(Operation *op) {
  auto concat = dyn_cast<ConcatOp>(op);
  return concat && concat->hasAttr(GkDialect::unrollAttr) &&
         llvm::all_of(concat.getInputs(), [&](Value part) {
           return tensorType(part).getDimSize(concat.getAxis()) == 1;
         });
}

constexpr StringLiteral noFactoring = "the shapes on its two sides share no factoring";
constexpr StringLiteral otherAxes = "a reduction would run along other axes";
constexpr StringLiteral needsMemory = "it is read out of order, so it must be in memory";

Node NestBuilder::load(Value value, const Index &index) {
  auto known =
      llvm::find_if(plan.buffers, [&](const Buffer &buffer) { return buffer.value == value; });
  BufferId buffer = known - plan.buffers.begin();
  if (known == plan.buffers.end())
    plan.add({Buffer::Kind::Input, getStorageType(value), sizes.getElementCount(value), value});
  return {.kind = Kind::Load, .element = getStorageType(value), .index = index, .buffer = buffer};
}

NodeId NestBuilder::addConstant(TypedAttr value) {
  return nest.add({.kind = Kind::Constant, .element = value.getType(), .constant = value});
}

FailureOr<Access> NestBuilder::regroup(Value value, const Access &access) {
  if (std::optional<Access> regrouped = algebra.regroup(access, sizes.getShape(value)))
    return *regrouped;
  return refuse(value.getDefiningOp(), noFactoring);
}

FailureOr<Node> NestBuilder::loadThroughViews(Value value, Access access, bool mayBeNarrower) {
  if (sizes.getElementCount(value) == 0)
    return load(value, algebra.zero());
  while (Operation *op = getInsideProducer(value)) {
    if (!isView(op) && !(std::exchange(mayBeNarrower, false) && widensFactor(op)))
      return refuse(op, needsMemory);
    std::optional<Access> input = isView(op) ? algebra.throughView(op, access) : access;
    if (!input)
      return refuse(op, noFactoring);
    access = *input;
    value = op->getOperand(0);
  }
  return load(value, algebra.flatten(access));
}

FailureOr<Node> NestBuilder::loadDirectly(Value value, const Access &access, bool mayBeSplat) {
  while (Operation *op = getInsideProducer(value)) {
    auto constant = dyn_cast<ConstantOp>(op);
    if (auto splat = constant ? dyn_cast<SplatElementsAttr>(constant.getValue()) : nullptr;
        splat && mayBeSplat)
      return Node{.kind = Kind::Constant,
                  .element = splat.getElementType(),
                  .constant = cast<TypedAttr>(splat.getSplatValue<Attribute>())};
    if (!isAlias(op))
      return refuse(op, needsMemory);
    value = op->getOperand(0);
  }
  return load(value, algebra.flatten(access));
}

NestBuilder::Result NestBuilder::visit(Value value, const Access &access) {
  Index flat = algebra.flatten(access);
  for (const Visit &earlier : visits[value])
    if (earlier.flat == flat)
      return earlier.node;
  // Views of views can ask for exponentially many different elements.
  constexpr unsigned maxDepth = 600, maxVisits = 64;
  if (getInsideProducer(value) && (depth > maxDepth || visits[value].size() >= maxVisits))
    return refuse(value.getDefiningOp(), "the kernel would grow too large");
  ++depth;
  Result node = build(value, access);
  --depth;
  if (succeeded(node))
    visits[value].push_back({access, flat, *node});
  return node;
}

NestBuilder::Result NestBuilder::build(Value value, const Access &access) {
  Type element = getStorageType(value);
  // Only a reduction over nothing reads an empty tensor, and its loop never runs.
  if (sizes.getElementCount(value) == 0)
    return addConstant(Builder(value.getContext()).getZeroAttr(element));
  Operation *op = getInsideProducer(value);
  if (!op)
    return nest.add(load(value, algebra.flatten(access)));
  if (op->hasTrait<Elementwise>())
    return buildElementwise(op, access);
  if (isView(op)) {
    std::optional<Access> input = algebra.throughView(op, access);
    if (!input)
      return refuse(op, noFactoring);
    return visit(op->getOperand(0), *input);
  }
  if (isUnrolled(op))
    return buildPart(cast<ConcatOp>(op), access);
  if (std::optional<ContractionLoops> loops = ContractionLoops::get(op, sizes))
    return buildContraction(op, *loops, access);
  return TypeSwitch<Operation *, Result>(op)
      .Case([&](ConstantOp op) -> Result {
        auto splat = dyn_cast<SplatElementsAttr>(op.getValue());
        if (!splat || splat.getElementType() != element)
          return refuse(op, "a constant with data must be an operand of the kernel");
        return addConstant(cast<TypedAttr>(splat.getSplatValue<Attribute>()));
      })
      .Case([&](FromSizeOp op) {
        Index size = algebra.zero() + sizes.getSize(op.getSize());
        return nest.add({.kind = Kind::Position, .element = element, .index = size});
      })
      .Case([&](IotaOp op) -> Result {
        FailureOr<Access> at = regroup(value, access);
        if (failed(at))
          return failure();
        return nest.add(
            {.kind = Kind::Position, .element = element, .index = (*at)[op.getAxis()].index});
      })
      .Case([&](ReduceOp op) { return buildReduce(op, access); })
      .Case([&](PadOp op) { return buildPad(op, access); })
      .Case([&](GatherOp op) { return buildGather(op, access); })
      .Default([&](Operation *) { return refuse(op, "its result must go to memory"); });
}

NestBuilder::Result NestBuilder::buildElementwise(Operation *op, const Access &access) {
  Node node{.kind = Kind::Compute, .element = getStorageType(op->getResult(0)), .op = op};
  for (Value operand : op->getOperands()) {
    Result id = visit(operand, access);
    if (failed(id))
      return failure();
    node.operands.push_back(*id);
  }
  return nest.add(std::move(node));
}

NestBuilder::Result NestBuilder::buildReduce(ReduceOp op, const Access &access) {
  Extents shape = sizes.getShape(op.getInput());
  Extents reducedShape =
      llvm::map_to_vector<4>(op.getAxes(), [&](int64_t axis) { return shape[axis]; });
  if (product(reducedShape) != nest.countPoints(nest.getReducedAxes()) ||
      !algebra.covers(access, nest.getKeptAxes()))
    return refuse(op, otherAxes);
  FailureOr<Access> input = regroup(op, access);
  if (failed(input))
    return failure();
  if (product(reducedShape) != 0) {
    std::optional<Access> along =
        algebra.regroup(algebra.identity(nest.getReducedAxes()), reducedShape);
    if (!along)
      return refuse(op, otherAxes);
    for (auto [axis, coordinate] : llvm::zip_equal(op.getAxes(), *along))
      (*input)[axis] = coordinate;
  }
  Result operand = visit(op.getInput(), *input);
  if (failed(operand))
    return failure();
  return nest.add({.kind = Kind::Reduce,
                   .element = getStorageType(op),
                   .operands = {*operand},
                   .combiner = op.getCombiner()});
}

NestBuilder::Result NestBuilder::buildContraction(Operation *op, const ContractionLoops &loops,
                                                  const Access &access) {
  Node node{.kind = Kind::Reduce, .element = getStorageType(op->getResult(0))};
  if (!algebra.covers(access, nest.getKeptAxes()))
    return refuse(op, "a matrix product would be computed more than once");
  if (product(loops.reduced) == 0)
    return addConstant(Builder(op).getZeroAttr(node.element));
  if (product(loops.reduced) != nest.countPoints(nest.getReducedAxes()))
    return refuse(op, "each needs a schedule of its own");
  std::optional<Access> kept = algebra.regroup(access, loops.kept), reduced;
  if (kept)
    reduced = algebra.regroup(algebra.identity(nest.getReducedAxes()), loops.reduced);
  if (!reduced)
    return refuse(op, noFactoring);
  ContractionLoops::Factors factors = loops.read(*kept, *reduced);
  // A product in blocks reads whole panels and words, so nothing may cut or reorder them.
  bool hasBlocks = factors.size() > 2;
  if (hasBlocks && (!std::has_single_bit(kept->back().index.getAxes()) ||
                    !llvm::is_contained(kept->back().index.strides, 1)))
    return refuse(op, noFactoring);
  for (auto [number, read] : llvm::enumerate(factors)) {
    const auto &[operand, at] = read;
    FailureOr<Node> factor = hasBlocks ? loadDirectly(operand, at, /*mayBeSplat=*/number >= 2)
                                       : loadThroughViews(operand, at, /*mayBeNarrower=*/true);
    if (failed(factor))
      return failure();
    node.operands.push_back(nest.add(*factor));
  }
  return nest.add(std::move(node));
}

NestBuilder::Result NestBuilder::buildPart(ConcatOp op, const Access &access) {
  FailureOr<Access> at = regroup(op, access);
  if (failed(at))
    return failure();
  Index part = std::exchange((*at)[op.getAxis()], {algebra.zero(), 1}).index;
  if (part.getAxes() == 0 && part.offset.isStatic())
    return visit(op.getInputs()[part.offset.getConstant()], *at);
  constexpr int64_t maxCopies = 64;
  Extent copies = nest.countPoints(unrolled | part.getAxes());
  if (nest.getReducedAxes() == 0 && copies.isStatic() && copies.getConstant() <= maxCopies)
    unrolled |= part.getAxes();
  return refuse(op, "its result must go to memory");
}

NestBuilder::Result NestBuilder::buildPad(PadOp op, const Access &access) {
  Result padding = visit(op.getPadding(), {});
  if (failed(padding) || sizes.getElementCount(op.getInput()) == 0)
    return padding;
  FailureOr<Access> at = regroup(op, access);
  if (failed(at))
    return failure();
  SmallVector<NodeId, 3> operands{*padding};
  Extents limits;
  for (auto [coordinate, size, low] :
       llvm::zip_equal(*at, sizes.getShape(op.getInput()), op.getLow())) {
    if (coordinate.size == size)
      continue;
    coordinate = {coordinate.index + Extent(-low), size};
    operands.push_back(nest.add({.kind = Kind::Position,
                                 .element = IntegerType::get(op.getContext(), 64),
                                 .index = coordinate.index}));
    limits.push_back(size);
  }
  FailureOr<Node> node = loadThroughViews(op.getInput(), *at);
  if (failed(node))
    return failure();
  node->kind = Kind::Pad;
  node->operands = operands;
  node->limits = limits;
  return nest.add(*node);
}

NestBuilder::Result NestBuilder::buildGather(GatherOp op, const Access &access) {
  if (sizes.getElementCount(op.getInput()) == 0)
    return addConstant(Builder(op).getZeroAttr(getStorageType(op)));
  FailureOr<Node> node = loadDirectly(op.getInput(), {});
  if (failed(node))
    return failure();
  Extents shape = sizes.getShape(op.getInput());
  Extent outer = product(ArrayRef(shape).take_front(op.getAxis())), rows = shape[op.getAxis()];
  Extent inner = product(ArrayRef(shape).drop_front(op.getAxis() + 1));
  std::optional<Access> at =
      algebra.regroup(access, {outer, sizes.getElementCount(op.getIndices()), inner});
  if (!at)
    return refuse(op, noFactoring);
  Result row = visit(op.getIndices(), {(*at)[1]});
  if (failed(row))
    return failure();
  node->index = (*at)[0].index * (rows * inner) + (*at)[2].index;
  node->kind = Kind::Gather;
  node->operands = {*row};
  node->limits = {rows, inner};
  return nest.add(*node);
}

/// The order of visiting `value` that shares work with what the nest already computes.
std::optional<Access> NestBuilder::followProducers(Value value, AxisSet set,
                                                   DenseSet<Value> &seen) {
  for (const Visit &earlier : visits[value])
    if (algebra.covers(earlier.access, set))
      return earlier.access;
  Operation *op = getInsideProducer(value);
  if (!op || !seen.insert(value).second)
    return std::nullopt;
  if (auto transpose = dyn_cast<TransposeOp>(op)) {
    std::optional<Access> input = followProducers(transpose.getInput(), set, seen);
    if (input)
      input = algebra.regroup(*input, sizes.getShape(transpose.getInput()));
    if (!input)
      return std::nullopt;
    return llvm::map_to_vector<0>(transpose.getPermutation(),
                                  [&](int64_t a) { return (*input)[a]; });
  }
  if (op->hasTrait<Elementwise>() || isAlias(op))
    for (Value operand : op->getOperands().take_front(isAlias(op) ? 1 : op->getNumOperands()))
      if (std::optional<Access> access = followProducers(operand, set, seen))
        return access;
  return std::nullopt;
}

LogicalResult NestBuilder::addRoots(ArrayRef<Root> roots, Operation *anchor, bool hasTranspose) {
  AxisSet kept = nest.getKeptAxes(), all = kept | nest.getReducedAxes();
  if (auto scan = dyn_cast_or_null<ScanOp>(anchor)) {
    Access access = algebra.identity(all);
    Result operand = visit(scan.getInput(), access);
    if (failed(operand))
      return failure();
    NodeId node = nest.add({.kind = Kind::Scan,
                            .element = getStorageType(scan),
                            .operands = {*operand},
                            .combiner = scan.getCombiner()});
    visits[scan].push_back({access, algebra.flatten(access), node});
  } else if (anchor && failed(visit(anchor->getResult(0), algebra.identity(kept)))) {
    return failure();
  }

  for (const Root &root : roots) {
    Extent count = sizes.getElementCount(root.value);
    AxisSet set = count == nest.countPoints(kept) ? kept : all;
    if (count != nest.countPoints(set) || (set != kept && !isa<ReduceOp, ScanOp>(anchor)) ||
        (set != all && isa_and_present<ScanOp>(anchor)))
      return refuse(root.value.getDefiningOp(),
                    "another kernel needs it too, and one set of loops cannot write both shapes");
    DenseSet<Value> seen;
    std::optional<Access> followed =
        hasTranspose ? followProducers(root.value, set, seen) : std::nullopt;
    Access access = followed.value_or(algebra.identity(set));
    for (int64_t copy : llvm::seq(nest.countPoints(unrolled).getConstant()))
      if (failed(addStore(root, algebra.fix(access, unrolled, copy))))
        return failure();
  }
  for (AxisId axis : listAxes(unrolled))
    nest.axes[axis].extent = 1;
  return success();
}

LogicalResult NestBuilder::addStore(const Root &root, Access access) {
  Result node = visit(root.value, access);
  if (failed(node))
    return failure();
  if (ConcatOp concat = root.concat) {
    std::optional<Access> slice = algebra.regroup(access, sizes.getShape(root.value));
    if (!slice)
      return refuse(concat, noFactoring);
    Coordinate &along = (*slice)[concat.getAxis()];
    along = {along.index + root.start, sizes.getShape(concat)[concat.getAxis()]};
    access = *slice;
  }
  nest.stores.push_back({*node, root.buffer, algebra.flatten(access)});
  return success();
}

LogicalResult NestBuilder::addScatter(ScatterOp op, BufferId buffer) {
  Access along = algebra.identity(nest.getReducedAxes()),
         across = algebra.identity(nest.getKeptAxes());
  Result row = visit(op.getIndices(), along);
  if (failed(row))
    return failure();
  Result update = visit(op.getUpdates(), algebra.identity(~AxisSet(0)));
  if (failed(update))
    return failure();
  nest.stores.push_back({*update, buffer, algebra.flatten(across)});
  nest.scatter = {*row, sizes.getShape(op).front(), nest.countPoints(nest.getKeptAxes()),
                  op.getCombiner()};
  return success();
}

LogicalResult NestBuilder::addSort(ArgsortOp op, BufferId buffer) {
  if (std::popcount(nest.getReducedAxes()) > 1)
    return refuse(op.getInput().getDefiningOp(), "a row that is sorted must be one axis");
  Access all = algebra.identity(~AxisSet(0));
  Result key = visit(op.getInput(), all);
  if (failed(key))
    return failure();
  FailureOr<Access> at = regroup(op.getInput(), all);
  if (failed(at))
    return failure();
  Extent count = sizes.getShape(op)[op.getAxis()];
  (*at)[op.getAxis()].size = count;
  nest.stores.push_back({*key, buffer, algebra.flatten(*at)});
  nest.sort = {count, op.getDescending()};
  return success();
}
