// The ops on sizes: those of our dialect, and those of `arith` on `index` and `i1`.

#include "../Definitions.h"
#include "gk/Dialect/Ops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace gk::interpreter {

static void requireSizes(Operation *op) {
  auto isSize = [](Type type) { return type.isIndex() || type.isInteger(1); };
  if (!llvm::all_of(op->getOperandTypes(), isSize) || !llvm::all_of(op->getResultTypes(), isSize))
    throw Refusal("can be interpreted only on index and i1 values");
}

/// The bits of a size or a truth value.
static APInt bitsOf(Value value, const Frame &in) {
  return APInt(64, in.size(value)).trunc(value.getType().isIndex() ? 64 : 1);
}

template <typename Op>
static void addArith(Definitions &ops, APInt (*function)(const APInt &, const APInt &)) {
  ops.add<Op>([function](Operation *op, const Frame &in) {
    requireSizes(op);
    APInt result = function(bitsOf(op->getOperand(0), in), bitsOf(op->getOperand(1), in));
    return Results{result.getSExtValue()};
  });
}

static APInt divisor(const APInt &value) {
  if (value.isZero())
    throw Refusal("divides a size by zero");
  return value;
}

static void defineArith(Definitions &ops) {
  using namespace llvm::APIntOps;
  using In = const APInt &;
  addArith<arith::AddIOp>(ops, [](In a, In b) { return a + b; });
  addArith<arith::SubIOp>(ops, [](In a, In b) { return a - b; });
  addArith<arith::MulIOp>(ops, [](In a, In b) { return a * b; });
  addArith<arith::DivSIOp>(ops, [](In a, In b) { return a.sdiv(divisor(b)); });
  addArith<arith::DivUIOp>(ops, [](In a, In b) { return a.udiv(divisor(b)); });
  addArith<arith::RemSIOp>(ops, [](In a, In b) { return a.srem(divisor(b)); });
  addArith<arith::RemUIOp>(ops, [](In a, In b) { return a.urem(divisor(b)); });
  addArith<arith::FloorDivSIOp>(
      ops, [](In a, In b) { return RoundingSDiv(a, divisor(b), APInt::Rounding::DOWN); });
  addArith<arith::CeilDivSIOp>(
      ops, [](In a, In b) { return RoundingSDiv(a, divisor(b), APInt::Rounding::UP); });
  addArith<arith::CeilDivUIOp>(
      ops, [](In a, In b) { return RoundingUDiv(a, divisor(b), APInt::Rounding::UP); });
  addArith<arith::MaxSIOp>(ops, [](In a, In b) { return smax(a, b); });
  addArith<arith::MinSIOp>(ops, [](In a, In b) { return smin(a, b); });
  addArith<arith::MaxUIOp>(ops, [](In a, In b) { return umax(a, b); });
  addArith<arith::MinUIOp>(ops, [](In a, In b) { return umin(a, b); });
  addArith<arith::AndIOp>(ops, [](In a, In b) { return a & b; });
  addArith<arith::OrIOp>(ops, [](In a, In b) { return a | b; });
  addArith<arith::XOrIOp>(ops, [](In a, In b) { return a ^ b; });
  addArith<arith::ShLIOp>(ops, [](In a, In b) { return a.shl(b); });
  addArith<arith::ShRSIOp>(ops, [](In a, In b) { return a.ashr(b); });
  addArith<arith::ShRUIOp>(ops, [](In a, In b) { return a.lshr(b); });

  ops.add([](arith::ConstantOp op, const Frame &) -> Dense {
    requireSizes(op);
    return cast<IntegerAttr>(op.getValue()).getValue().getSExtValue();
  });
  ops.add([](arith::CmpIOp op, const Frame &in) -> Dense {
    requireSizes(op);
    return arith::applyCmpPredicate(op.getPredicate(), bitsOf(op.getLhs(), in),
                                    bitsOf(op.getRhs(), in));
  });
  ops.add([](arith::SelectOp op, const Frame &in) {
    requireSizes(op);
    return in[in.size(op.getCondition()) != 0 ? op.getTrueValue() : op.getFalseValue()];
  });
}

void defineSizes(Definitions &ops) {
  defineArith(ops);
  ops.add([](DimOp op, const Frame &in) -> Dense { return in[op.getInput()].size(op.getAxis()); });
  ops.add([](SameSizeOp op, const Frame &in) -> Dense {
    int64_t lhs = in.size(op.getLhs()), rhs = in.size(op.getRhs());
    if (auto because = op->getAttrOfType<StringAttr>(GkDialect::becauseAttr); because && lhs != rhs)
      throw Refusal("{0}: {1} and {2}", because.getValue(), lhs, rhs);
    return sameSize(lhs, rhs);
  });
  ops.add([](BroadcastSizeOp op, const Frame &in) -> Dense {
    return broadcastSize(in.size(op.getLhs()), in.size(op.getRhs()));
  });
  ops.add([](ReadSizeOp op, const Frame &in) {
    return pick(in[op.getInput()], {}, [&](IntsRef) { return op.getPosition(); });
  });
  ops.add([](FromSizeOp op, const Frame &in) { return in[op.getSize()]; });
}

} // namespace gk::interpreter
