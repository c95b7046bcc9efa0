// Loops, hoisting, and the code for each kind of node.

#include "Point.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace gk;

Memory Memory::forBox(Code &code, Value start, Type element, const Index &index, const Box &box) {
  Int first = 0;
  for (auto [range, stride] : llvm::zip_equal(box, index.strides))
    first = first + range.begin * code.evaluate(stride);
  return {code.advance(start, element, 0 - first), element, index};
}

static bool reachesBack(const VectorLoop &loop, const Interval &row) {
  return loop.mayRepeat && loop.tailStep > 1 && row.most >= loop.step &&
         !row.getRemainder(loop.step);
}

Point::Point(Code &code, const Nest &nest, const KernelPlan &plan, const Box &box,
             const HeldNodes &held)
    : code(code), nest(nest), plan(plan), box(box), held(held),
      block(code.builder.getInsertionBlock()), offsets(box.size()) {}

Point::Point(Point &parent, AxisSet moved)
    : lanes(parent.lanes), usualAxis(parent.usualAxis), code(parent.code), nest(parent.nest),
      plan(parent.plan), box(parent.box), held(parent.held), parent(&parent),
      block(code.builder.getInsertionBlock()), moved(moved), offsets(parent.offsets) {}

void Point::forEach(AxisSet axes, Body body) {
  if (axes == 0)
    return body(*this);
  AxisId axis = std::countr_zero(axes);
  code.loop(box[axis].count, 1, [&](const Int &offset) {
    Point inner(*this, axisBit(axis));
    inner.offsets[axis] = offset;
    inner.forEach(axes & ~axisBit(axis), body);
  });
}

void Point::unroll(AxisSet axes, Body body) {
  if (axes == 0)
    return body(*this);
  AxisId axis = std::countr_zero(axes);
  for (int64_t offset : llvm::seq(box[axis].count.getConstant())) {
    Point inner(*this, axisBit(axis));
    inner.offsets[axis] = offset;
    inner.unroll(axes & ~axisBit(axis), body);
  }
}

void Point::visit(AxisSet axes, Int number, Body body) {
  Point inner(*this, axes);
  SmallVector<AxisId> digits = listAxes(axes);
  for (AxisId axis : llvm::reverse(llvm::drop_begin(digits))) {
    inner.offsets[axis] = number % box[axis].count;
    number = number / box[axis].count;
  }
  inner.offsets[digits.front()] = number;
  body(inner);
}

void Point::forVector(const VectorLoop &loop, const Int &offset, const Lanes &walked, Body body) {
  Point inner(*this, loop.getAxes());
  inner.offsets[loop.axis] = offset;
  inner.lanes = walked;
  body(inner);
}

Int gk::isUsualRow(Code &code, const Nest &nest, const VectorLoop &loop, const Interval &row) {
  Int product = reachesBack(loop, row) ? row.count / loop.tailStep : 1;
  for (const Node &node : nest.nodes)
    if (node.kind == Node::Kind::Load && code.sizes.isZeroOrOne(node.index.strides[loop.axis]))
      product = product * code.evaluate(node.index.strides[loop.axis]);
  return product;
}

void Point::walkRow(const VectorLoop &loop, bool isUsual, Body body) {
  const Interval &range = box[loop.axis];
  // Each loop goes on from where the last one stopped, which takes fewer registers than an offset
  // for each. `left` is the same for every row, and so is the mask made from it.
  Int done = 0, left = range.count;
  auto walkWholeVectors = [&](int64_t step) {
    left = left % step;
    done = code.loop(done, range.count - left, step, [&](const Int &offset) {
      forVector(loop, offset, {loop.getSpans(step), step}, body);
    });
  };
  bool isShort = range.most < loop.step;
  if (!isShort)
    walkWholeVectors(loop.step);

  auto ifAnyLeft = [&](function_ref<void()> then) {
    code.when(code.compare(Code::Predicate::slt, done, range.count), then);
  };
  int64_t step = std::min(loop.tailStep, range.most);
  auto walkMaskedVector = [&] { forVector(loop, done, {loop.getSpans(step), left}, body); };
  if (std::optional<int64_t> remainder = range.getRemainder(loop.step)) {
    if (*remainder != 0)
      code.unlessZero(
          left, [&] { forVector(loop, done, {loop.getSpans(*remainder), *remainder}, body); });
  } else if (!isUsual || isShort || step == 1) {
    code.loop(done, range.count, step, [&](const Int &offset) {
      Int steps = step == 1 ? 1 : smaller(step, range.count - offset);
      forVector(loop, offset, {loop.getSpans(step), steps}, body);
    });
  } else if (reachesBack(loop, range)) {
    ifAnyLeft([&] { walkTailReachingBack(loop, done, body); });
  } else if (step == loop.step) {
    ifAnyLeft(walkMaskedVector);
  } else {
    ifAnyLeft([&] {
      walkWholeVectors(step);
      ifAnyLeft(walkMaskedVector);
    });
  }
}

void Point::walkTailReachingBack(const VectorLoop &loop, const Int &done, Body body) {
  // `done` comes out of a loop, so LLVM could not hoist a mask made from `count - done`.
  Int count = box[loop.axis].count, left = count % loop.step;
  auto walkLastVector = [&](int64_t step) {
    Lanes last{loop.getSpans(step), step};
    last.repeats = step - 1 - (left - 1) % step;
    forVector(loop, count - step, last, body);
  };
  auto walkRegisters = [&, step = loop.tailStep] {
    if (step < loop.step)
      code.loop(done, count - step, step, [&](const Int &offset) {
        forVector(loop, offset, {loop.getSpans(step), step}, body);
      });
    walkLastVector(step);
  };
  if (loop.step < 4 * loop.tailStep)
    return walkRegisters();
  // Three or four registers go faster as one long vector, if the row has that much.
  code.when(code.compare(Code::Predicate::sle, smaller(left, count - left), 2 * loop.tailStep),
            walkRegisters, [&] { walkLastVector(loop.step); });
}

void Point::forEachVector(AxisSet axes, const VectorLoop &loop, Body body) {
  auto walkRows = [&](bool isUsual) {
    forEach(axes & ~loop.getAxes(), [&](Point &row) { row.walkRow(loop, isUsual, body); });
  };
  Int isUsual = isUsualRow(code, nest, loop, box[loop.axis]);
  if (isUsual.isStatic() || box[loop.axis].most < loop.step || usualAxis == loop.axis)
    return walkRows(true);
  code.when(
      code.expect(code.compare(Code::Predicate::ne, isUsual, 0)),
      [&] {
        llvm::SaveAndRestore assume(usualAxis, std::optional(loop.axis));
        walkRows(true);
      },
      [&] { walkRows(false); });
}

const Lanes &Point::getLanesOf(AxisSet axes) const {
  static const Lanes single;
  return axes & lanes.getAxes() ? lanes : single;
}

Int Point::evaluate(const Index &index) {
  Int sum = code.evaluate(index.offset);
  for (auto [range, offset, stride] : llvm::zip_equal(box, offsets, index.strides))
    sum = sum + (range.begin + offset) * code.evaluate(stride);
  return sum;
}

Operation *Point::findOpInParent() const {
  Block *here = code.builder.getInsertionBlock();
  return here == parent->block ? nullptr
                               : parent->block->findAncestorOpInBlock(*here->getParentOp());
}

Value Point::getAddress(const Memory &memory) {
  if (!parent)
    return code.advance(memory.base, memory.element, evaluate(memory.index));
  // One step for each loop, from the outermost inwards, so that LLVM can hoist each.
  Int offset = 0;
  for (AxisId axis : listAxes(moved))
    offset = offset + offsets[axis] * code.evaluate(memory.index.strides[axis]);
  Value start;
  {
    // The loops of a row share its address, unless the buffer is only defined within one.
    OpBuilder::InsertionGuard guard(code.builder);
    Operation *loop = findOpInParent();
    if (loop && !loop->isAncestor(Value(memory.base).getParentRegion()->getParentOp()))
      code.builder.setInsertionPoint(loop);
    start = parent->getAddress(memory);
  }
  return code.advance(start, memory.element, offset);
}

Memory Point::getMemory(BufferId buffer, const Index &index) const {
  return {code.getBuffer(buffer), plan.buffers[buffer].element, index};
}

Memory Point::closeStride(Memory memory) const {
  if (usualAxis && code.sizes.isZeroOrOne(memory.index.strides[*usualAxis]))
    memory.index.strides[*usualAxis] = 1;
  return memory;
}

Value Point::fromMemory(Value value, Type element) {
  return element.isInteger(1) ? code.math.convert(value, getMemoryType(element), element) : value;
}

Value Point::toMemory(Value value, Type element) {
  return element.isInteger(1) ? code.math.convert(value, element, getMemoryType(element)) : value;
}

Value Point::load(const Memory &memory) {
  const Lanes &loaded = getLanesOf(memory.index.getAxes());
  return fromMemory(loadLanes(code, getAddress(memory), memory.element, memory.index, loaded),
                    memory.element);
}

void Point::store(Value value, const Memory &memory) {
  Value stored = splat(code, toMemory(value, memory.element), lanes.count());
  if (memory.isPadded)
    code.store(stored, getAddress(memory));
  else
    storeLanes(code, stored, getAddress(memory), memory.element, memory.index, lanes);
}

void Point::prefetch(const Memory &memory, const Int &distance, bool forWriting, int level) {
  const Extent &stride = memory.index.strides[lanes.spans.front().axis];
  if (stride != 1 && !code.sizes.isZeroOrOne(stride))
    return;
  Value ahead = code.advance(getAddress(closeStride(memory)), memory.element, distance);
  for (int64_t lane = 0; lane < lanes.countPoints();
       lane += cacheLine / getElementBytes(memory.element))
    code.prefetch(code.advance(ahead, memory.element, lane), forWriting, level);
}

SmallVector<Point::Write, 2> Point::getWrites(ArrayRef<Store> stores) const {
  return llvm::map_to_vector<2>(stores, [&](const Store &store) {
    return Write(store.value, getMemory(store.buffer, store.index));
  });
}

void Point::write(ArrayRef<Write> writes) {
  auto results = llvm::map_to_vector(writes, [&](const Write &write) {
    return code.math.convert(get(write.first), nest.nodes[write.first].element,
                             write.second.element);
  });
  for (auto [write, result] : llvm::zip_equal(writes, results))
    store(result, write.second);
}

Value Point::get(NodeId id) {
  if (Value known = values.lookup(id))
    return known;
  const Node &node = nest.nodes[id];
  if (parent && !(node.axes & moved)) {
    OpBuilder::InsertionGuard guard(code.builder);
    if (Operation *loop = findOpInParent())
      code.builder.setInsertionPoint(loop);
    return parent->get(id);
  }
  auto memory = held.find(id);
  Value value = memory == held.end()
                    ? compute(node)
                    : code.math.convert(load(memory->second), memory->second.element, node.element);
  return values[id] = value;
}

Value Point::getLanes(NodeId node, Type element) {
  return splat(code, code.math.convert(get(node), nest.nodes[node].element, element),
               lanes.count());
}

Int Point::getInteger(NodeId node) {
  return {code,
          getFirstLane(code, code.math.convert(get(node), nest.nodes[node].element, code.i64))};
}

Value Point::compute(const Node &node) {
  switch (node.kind) {
  case Node::Kind::Constant:
    return code.math.constant(node.constant, 1);
  case Node::Kind::Position:
    return computePosition(node);
  case Node::Kind::Load:
    return load(closeStride(getMemory(node.buffer, node.index)));
  case Node::Kind::Pad:
    return computePad(node);
  case Node::Kind::Gather:
    return computeGather(node);
  case Node::Kind::Compute:
    return computeElementwise(node);
  case Node::Kind::Reduce:
  case Node::Kind::Scan:
    break;
  }
  llvm_unreachable("a schedule computes this node before anything asks for it");
}

Value Point::computeElementwise(const Node &node) {
  int64_t count = getLanesOf(node.axes).count();
  SmallVector<Value> operands;
  SmallVector<Attribute> constants;
  for (NodeId operand : node.operands) {
    TypedAttr constant = nest.nodes[operand].constant;
    operands.push_back(constant ? code.math.constant(constant, count)
                                : splat(code, get(operand), count));
    constants.push_back(constant);
  }
  if (!node.op) {
    Value identity = code.math.constant(ElementMath::identity(node.combiner, node.element), count);
    return code.math.combine(node.combiner, node.element, identity, operands.front());
  }
  Value result = code.math.apply(node.op, operands, constants);
  // Only the graph's own arithmetic: the math functions depend on every rounding.
  auto arithmetic = result.getDefiningOp<arith::ArithFastMathInterface>();
  if (code.fastMath && arithmetic && node.op->hasTrait<trait::Relaxable>()) {
    auto flags = arith::FastMathFlags::contract | arith::FastMathFlags::arcp;
    arithmetic->setAttr(arithmetic.getFastMathAttrName(),
                        arith::FastMathFlagsAttr::get(result.getContext(), flags));
  }
  return result;
}

static bool fitsInI32(const Index &index, const Nest &nest) {
  auto magnitude = [](const Extent &extent) {
    return extent.isStatic() ? std::abs(static_cast<double>(extent.getConstant())) : 0x1p31;
  };
  double most = magnitude(index.offset);
  for (auto [stride, axis] : llvm::zip_equal(index.strides, nest.axes))
    most += magnitude(stride) * magnitude(axis.extent);
  return most < 0x1p31;
}

Value Point::computePosition(const Node &node) {
  const Lanes &own = getLanesOf(node.axes);
  IntegerType type = code.builder.getIntegerType(fitsInI32(node.index, nest) ? 32 : 64);
  Value first = code.get(evaluate(node.index));
  if (type != code.i64)
    first = code.emit<LLVM::TruncOp>(type, first);
  Value offsets = own.emitOffsets(code, node.index, type.getWidth());
  Value all = code.emit<LLVM::AddOp>(splat(code, first, own.count()), offsets);
  return code.math.convert(all, type, node.element);
}

/// Narrows `mask`, which may be null, to the lanes where `position` is in [0, limit).
static Value requireBelow(Code &code, Value mask, Value position, const Extent &limit,
                          int64_t lanes) {
  Value bound = splat(code, code.get(code.evaluate(limit)), countLanes(position));
  Value isBelow =
      splat(code, code.emit<LLVM::ICmpOp>(Code::Predicate::ult, position, bound), lanes);
  return mask ? code.emit<LLVM::AndOp>(mask, isBelow) : isBelow;
}

static bool padsWholeVectors(const Node &pad, const Nest &nest, const Lanes &lanes) {
  auto isUniform = [&](NodeId id) { return !(nest.nodes[id].axes & lanes.getAxes()); };
  return lanes.spans.size() == 1 && pad.index.strides[lanes.spans.front().axis] == 1 &&
         llvm::all_of(pad.operands, isUniform);
}

Value Point::computePad(const Node &node) {
  const Lanes &own = getLanesOf(node.axes);
  Memory memory = getMemory(node.buffer, node.index);
  if (node.limits.empty())
    return splat(code, load(memory), own.count());
  // Where all lanes are inside or none, choosing the address takes no mask.
  if (TypedAttr padding = nest.nodes[node.operands.front()].constant;
      padding && padsWholeVectors(node, nest, own)) {
    Value address = getAddress(memory), outside = code.getRepeated(padding, own.count());
    for (auto [operand, limit] : llvm::zip_equal(llvm::drop_begin(node.operands), node.limits)) {
      Value isInside = code.compare(Code::Predicate::ult, evaluate(nest.nodes[operand].index),
                                    code.evaluate(limit));
      address = code.emit<LLVM::SelectOp>(isInside, address, outside);
    }
    return fromMemory(loadLanes(code, address, node.element, node.index, own), node.element);
  }
  Value mask = own.getMask(code);
  for (auto [operand, limit] : llvm::zip_equal(llvm::drop_begin(node.operands), node.limits))
    mask = requireBelow(code, mask, get(operand), limit, own.count());
  Value padding = splat(code, toMemory(get(node.operands.front()), node.element), own.count());
  return fromMemory(loadLanesWhere(code, getAddress(memory), node.index, own, mask, padding),
                    node.element);
}

Value Point::computeGather(const Node &node) {
  const Lanes &own = getLanesOf(node.axes);
  NodeId row = node.operands.front();
  Value address = getAddress(getMemory(node.buffer, node.index));
  Value zeros = getZeros(code, node.element, own.count());
  Int rowStride = code.evaluate(node.limits[1]);
  if (getLanesOf(nest.nodes[row].axes).count() == 1) {
    Int number = getInteger(row);
    auto loadRow = [&] {
      Value start = code.advance(address, node.element, number * rowStride);
      return loadLanes(code, start, node.element, node.index, own);
    };
    Value exists = code.compare(Code::Predicate::ult, number, code.evaluate(node.limits[0]));
    return fromMemory(code.choose(exists, loadRow, [&] { return zeros; }), node.element);
  }
  Value rows = getLanes(row, code.i64);
  Value mask = requireBelow(code, own.getMask(code), rows, node.limits[0], own.count());
  Value offsets = code.emit<LLVM::MulOp>(rows, splat(code, code.get(rowStride), own.count()));
  offsets = code.emit<LLVM::AddOp>(offsets, own.emitOffsets(code, node.index, 64));
  return fromMemory(gatherWhere(code, address, offsets, mask, zeros), node.element);
}
