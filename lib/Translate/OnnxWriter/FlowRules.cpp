// Sizes, conditions, branches and loops.

#include "Families.h"
#include "Operands.h"

#include "gk/Dialect/Ops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace gk::onnx_export {

//===----------------------------------------------------------------------===//
// Sizes and conditions
//===----------------------------------------------------------------------===//

static RankedTensorType getConditionType(Writer &out) {
  return Writer::getWireType(IntegerType::get(out.getContext(), 1));
}

static Wire *writeScalarConstant(arith::ConstantOp op, Writer &out) {
  auto number = dyn_cast<IntegerAttr>(op.getValue());
  if (!number)
    return out.refuse("a scalar is a size or a condition");
  return op.getType().isInteger(1) ? out.fill(number.getValue().getBoolValue(), op.getType(), 1)
                                   : out.integers(number.getValue().getSExtValue());
}

/// The model checks no sizes, so only the simpler of the two is computed.
static Wire *writeSameSize(SameSizeOp op, Writer &out) {
  return out[getConstantIntValue(op.getRhs()) ? op.getRhs() : op.getLhs()];
}

static Rule sizeArithmetic(StringRef node) {
  return [node](Operation *op, Writer &out) {
    if (node == "Sub" && areEqualSizes(op->getOperand(0), op->getOperand(1)))
      return out.integers(0);
    Wires x = out[op->getOperands()];
    return combineSizes(out, node, x[0], x[1]);
  };
}

static Wire *writeBroadcastSize(BroadcastSizeOp op, Writer &out) {
  Wire *lhs = out[op.getLhs()];
  if (areEqualSizes(op.getLhs(), op.getRhs()))
    return lhs;
  Wire *rhs = out[op.getRhs()];
  if (std::optional<int64_t> known = findInteger(lhs))
    return known == 1 ? rhs : lhs;
  return out.emit("Where",
                  {out.emit("Equal", {lhs, out.integers(1)}, getConditionType(out)), rhs, lhs});
}

static Wire *writeReadSize(ReadSizeOp op, Writer &out) {
  Wire *x = out[op.getInput()];
  if (x->type.getRank() != 1)
    x = out.reshape(x, x->type.hasStaticShape() ? x->type.getNumElements() : ShapedType::kDynamic);
  if (x->type.getDimSize(0) != 1)
    x = out.emit("Gather", {x, out.integers(op.getPosition())}, x->type.clone({1}));
  Type i64 = IntegerType::get(op.getContext(), 64);
  return x->type.getElementType() == i64 ? x : out.emit("Cast", {x}, {{"to", getTypeCode(i64)}});
}

static Wire *writeSizeComparison(arith::CmpIOp op, Writer &out) {
  using enum arith::CmpIPredicate;
  arith::CmpIPredicate predicate = op.getPredicate();
  if (predicate > sge)
    return out.refuse("sizes have signs");
  Wires x = out[op->getOperands()];
  if (predicate == sgt || predicate == sle)
    std::swap(x[0], x[1]);
  Wire *holds = out.emit(predicate == eq || predicate == ne ? "Equal" : "Less", x);
  return predicate == ne || predicate == sle || predicate == sge ? out.emit("Not", {holds}) : holds;
}

/// Before opset 12, Max and Min take only floats.
static Rule extremum(bool isMax) {
  return [isMax](Operation *op, Writer &out) {
    Wires x = out[op->getOperands()];
    if (out.getOpset() >= 12)
      return out.emit(isMax ? "Max" : "Min", x);
    return out.emit("Where", {out.emit("Less", x, getConditionType(out)), x[isMax], x[!isMax]});
  };
}

//===----------------------------------------------------------------------===//
// Branches and loops
//===----------------------------------------------------------------------===//

/// Writes `block`, and returns the operands of its terminator.
static Wires writeBlock(Writer &out, Block &block, ArrayRef<Wire *> arguments) {
  out.bind(block.getArguments(), arguments);
  out.write(block);
  return out[block.getTerminator()->getOperands()];
}

static Wire *writeIf(scf::IfOp op, Writer &out) {
  if (op->getNumResults() == 0)
    return nullptr;
  if (out.getOpset() < 11 && llvm::any_of(op->getResultTypes(), [](Type type) {
        return !Writer::getWireType(type).hasStaticShape();
      }))
    return out.refuse("before opset 11, the branches of 'If' give the same sizes");
  Node node{.op = "If", .inputs = {out[op.getCondition()]}};
  for (auto [name, block] :
       {std::pair{"then_branch", op.thenBlock()}, {"else_branch", op.elseBlock()}})
    node.bodies.emplace_back(name, out.nest({}, [&, block = block](ArrayRef<Wire *>) {
      return writeBlock(out, *block, {});
    }));
  out.bind(op->getResults(), out.emit(std::move(node), op->getResultTypes()));
  return nullptr;
}

/// `inputs` are the count, the condition and what is carried. `step` takes the same, with the
/// number of the turn for the count, and returns all but that.
static Wire *writeLoop(Operation *op, Writer &out, const Wires &inputs,
                       function_ref<Wires(ArrayRef<Wire *>)> step) {
  if (op->getNumResults() == 0)
    return nullptr;
  SmallVector<RankedTensorType> types;
  for (unsigned width : {64, 1})
    types.push_back(RankedTensorType::get({}, IntegerType::get(op->getContext(), width)));
  llvm::append_range(types, llvm::map_range(op->getResultTypes(), Writer::getWireType));
  Node node{.op = "Loop", .inputs = inputs};
  node.bodies.emplace_back("body", out.nest(types, step));
  out.bind(op->getResults(), out.emit(std::move(node), op->getResultTypes()));
  return nullptr;
}

static Wire *writeFor(scf::ForOp op, Writer &out) {
  std::optional<APInt> known = op.getConstantStep();
  if (!known || !known->isStrictlyPositive() || !op.getInductionVar().getType().isIndex())
    return out.refuse("'Loop' counts sizes, by a constant step");
  Wire *first = out[op.getLowerBound()], *stride = out[op.getStep()];
  Wire *count = combineSizes(out, "Sub", out[op.getUpperBound()], first);
  count = combineSizes(out, "Add", count, out.integers(known->getSExtValue() - 1));
  if (std::optional<APInt> trips = op.getStaticTripCount())
    count = out.integers(static_cast<int64_t>(trips->getZExtValue()));
  else if (!known->isOne())
    count = out.emit("Div", {count, stride}, count->type);
  Wires inputs = {out.reshape(count, {}), out.fill(1, IntegerType::get(op.getContext(), 1))};
  inputs.append(out[op.getInitArgs()]);
  return writeLoop(op, out, inputs, [&](ArrayRef<Wire *> given) {
    Wires arguments(given.drop_front());
    arguments.front() =
        combineSizes(out, "Add", first, combineSizes(out, "Mul", out.reshape(given[0], 1), stride));
    Wires results = writeBlock(out, *op.getBody(), arguments);
    results.insert(results.begin(), given[1]);
    return results;
  });
}

/// The test is written twice: before the loop, and at the end of each turn.
static Wire *writeWhile(scf::WhileOp op, Writer &out) {
  auto test = [&](ArrayRef<Wire *> arguments) {
    out.forget(op.getBefore());
    Wires results = writeBlock(out, *op.getBeforeBody(), arguments);
    results.front() = out.reshape(results.front(), {});
    return results;
  };
  Wires inputs = test(out[op.getInits()]);
  inputs.insert(inputs.begin(), nullptr);
  return writeLoop(op, out, inputs, [&](ArrayRef<Wire *> given) {
    return test(writeBlock(out, *op.getAfterBody(), given.drop_front(2)));
  });
}

void addFlowRules(Rules &rules) {
  rules.add(writeScalarConstant);
  rules.add([](DimOp op, Writer &out) { return writeSize(out, op.getInput(), op.getAxis()); });
  rules.add(writeSameSize);
  rules.add("arith.addi", sizeArithmetic("Add"));
  rules.add("arith.subi", sizeArithmetic("Sub"));
  rules.add("arith.muli", sizeArithmetic("Mul"));
  rules.add([](FromSizeOp op, Writer &out) { return out.reshape(out[op.getSize()], {}); });
  rules.add(writeBroadcastSize);
  rules.add(writeReadSize);
  rules.add(writeSizeComparison);
  constexpr std::pair<const char *, const char *> arithmetic[] = {{"arith.divsi", "Div"},
                                                                  {"arith.select", "Where"},
                                                                  {"arith.andi", "And"},
                                                                  {"arith.ori", "Or"},
                                                                  {"arith.xori", "Xor"}};
  for (auto [op, node] : arithmetic)
    rules.add(op, direct(node));
  rules.add("arith.maxsi", extremum(true));
  rules.add("arith.minsi", extremum(false));
  rules.add([](func::CallOp op, Writer &out) -> Wire * {
    out.writeCall(op);
    return nullptr;
  });
  rules.add(writeIf);
  rules.add(writeFor);
  rules.add(writeWhile);
}

} // namespace gk::onnx_export
