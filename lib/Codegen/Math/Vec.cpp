// The ops behind the operators of Vec.

#include "Vec.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <cmath>

using namespace mlir;
using FloatIs = arith::CmpFPredicate;
using IntegerIs = arith::CmpIPredicate;

namespace gk::vec {

Vec Operand::like(const Vec &model) const {
  if (vector())
    return *vector();
  Type element = model.type().getElementType();
  const auto *integer = std::get_if<int64_t>(&content);
  Attribute scalar;
  if (model.isFloat())
    scalar = FloatAttr::get(element,
                            integer ? static_cast<double>(*integer) : std::get<double>(content));
  else
    scalar = IntegerAttr::get(element, APInt(64, std::get<int64_t>(content)).trunc(model.width()));
  return model.emit<arith::ConstantOp>(TypedAttr(DenseElementsAttr::get(model.type(), scalar)));
}

static std::pair<Vec, Vec> unify(const Operand &a, const Operand &b) {
  const Vec &model = a.vector() ? *a.vector() : *b.vector();
  return {a.like(model), b.like(model)};
}

template <typename FloatOp, typename IntegerOp = FloatOp>
static Vec binary(const Operand &a, const Operand &b) {
  auto [x, y] = unify(a, b);
  return x.isFloat() ? x.emit<FloatOp>(x.value, y.value) : x.emit<IntegerOp>(x.value, y.value);
}

Vec operator+(const Operand &a, const Operand &b) {
  return binary<arith::AddFOp, arith::AddIOp>(a, b);
}
Vec operator-(const Operand &a, const Operand &b) {
  return binary<arith::SubFOp, arith::SubIOp>(a, b);
}
Vec operator*(const Operand &a, const Operand &b) {
  return binary<arith::MulFOp, arith::MulIOp>(a, b);
}
Vec operator/(const Operand &a, const Operand &b) {
  return binary<arith::DivFOp, arith::DivSIOp>(a, b);
}
Vec operator-(const Vec &x) { return x.isFloat() ? x.emit<arith::NegFOp>(x.value) : 0 - x; }
Vec operator&(const Operand &a, const Operand &b) { return binary<arith::AndIOp>(a, b); }
Vec operator|(const Operand &a, const Operand &b) { return binary<arith::OrIOp>(a, b); }
Vec operator^(const Operand &a, const Operand &b) { return binary<arith::XOrIOp>(a, b); }
Vec operator~(const Vec &x) { return x ^ -1; }
Vec operator<<(const Vec &x, const Operand &count) { return binary<arith::ShLIOp>(x, count); }
Vec operator>>(const Vec &x, const Operand &count) { return binary<arith::ShRSIOp>(x, count); }
Vec shiftRightUnsigned(const Vec &x, const Operand &count) {
  return binary<arith::ShRUIOp>(x, count);
}

static Vec compare(const Vec &a, const Operand &b, FloatIs floats, IntegerIs integers) {
  Value other = b.like(a).value;
  return a.isFloat() ? a.emit<arith::CmpFOp>(floats, a.value, other)
                     : a.emit<arith::CmpIOp>(integers, a.value, other);
}

Vec operator==(const Vec &a, const Operand &b) {
  return compare(a, b, FloatIs::OEQ, IntegerIs::eq);
}
Vec operator!=(const Vec &a, const Operand &b) {
  return compare(a, b, FloatIs::UNE, IntegerIs::ne);
}
Vec operator<(const Vec &a, const Operand &b) {
  return compare(a, b, FloatIs::OLT, IntegerIs::slt);
}
Vec operator<=(const Vec &a, const Operand &b) {
  return compare(a, b, FloatIs::OLE, IntegerIs::sle);
}
Vec operator>(const Vec &a, const Operand &b) {
  return compare(a, b, FloatIs::OGT, IntegerIs::sgt);
}
Vec operator>=(const Vec &a, const Operand &b) {
  return compare(a, b, FloatIs::OGE, IntegerIs::sge);
}
Vec lessUnsigned(const Vec &a, const Operand &b) {
  return a.emit<arith::CmpIOp>(IntegerIs::ult, a.value, b.like(a).value);
}
Vec isNan(const Vec &x) { return x.emit<arith::CmpFOp>(FloatIs::UNO, x.value, x.value); }

Vec select(const Vec &mask, const Operand &onTrue, const Operand &onFalse) {
  auto [x, y] = unify(onTrue, onFalse);
  return mask.emit<arith::SelectOp>(mask.value, x.value, y.value);
}

Value anyLane(const Vec &mask) {
  return vector::ReductionOp::create(*mask.builder, mask.loc, vector::CombiningKind::OR,
                                     mask.value);
}

Vec mulAdd(const Vec &a, const Operand &b, const Operand &c) {
  if (!a.machine->hasFma)
    return a * b + c;
  Value factor = b.like(a).value;
  return a.emit<math::FmaOp>(a.value, factor, c.like(a).value);
}

Vec productError(const Vec &a, const Vec &b, const Vec &product) {
  if (a.machine->hasFma)
    return mulAdd(a, b, -product);
  // Dekker's method: halves of the mantissas multiply exactly.
  int64_t upperHalf = -(int64_t{1} << (a.mantissaBits() / 2 + 1));
  Vec aHigh = fromBits(bits(a) & upperHalf), aLow = a - aHigh;
  Vec bHigh = fromBits(bits(b) & upperHalf), bLow = b - bHigh;
  Vec error = aHigh * bHigh - product;
  return mulAdd(aLow, bLow, mulAdd(aLow, bHigh, mulAdd(aHigh, bLow, error)));
}

Vec abs(const Vec &x) {
  return x.isFloat() ? x.emit<math::AbsFOp>(x.value) : x.emit<math::AbsIOp>(x.value);
}
Vec sqrt(const Vec &x) { return x.emit<math::SqrtOp>(x.value); }
Vec roundEven(const Vec &x) { return x.emit<math::RoundEvenOp>(x.value); }
Vec copySign(const Vec &magnitude, const Vec &sign) {
  return sign.emit<math::CopySignOp>(magnitude.value, sign.value);
}

// These selects are exactly x86's max and min, which give their second operand if either is NaN.
Vec atLeast(const Vec &x, const Operand &bound) {
  Vec limit = bound.like(x);
  return x.machine->isX86 ? select(x < limit, limit, x) : binary<arith::MaximumFOp>(x, limit);
}
Vec atMost(const Vec &x, const Operand &bound) {
  Vec limit = bound.like(x);
  return x.machine->isX86 ? select(x > limit, limit, x) : binary<arith::MinimumFOp>(x, limit);
}

double roundingShift(const Vec &model) { return std::ldexp(1.5, model.mantissaBits()); }

static Type floatType(const Vec &x, unsigned width) {
  return width == 32 ? Type(x.builder->getF32Type()) : x.builder->getF64Type();
}

Vec bits(const Vec &x) { return x.castTo<arith::BitcastOp>(x.builder->getIntegerType(x.width())); }
Vec fromBits(const Vec &x) { return x.castTo<arith::BitcastOp>(floatType(x, x.width())); }

Vec resizeFloat(const Vec &x, unsigned width) {
  if (width == x.width())
    return x;
  Type type = floatType(x, width);
  return width > x.width() ? x.castTo<arith::ExtFOp>(type) : x.castTo<arith::TruncFOp>(type);
}

Vec resizeInteger(const Vec &x, unsigned width, bool isUnsigned) {
  if (width == x.width())
    return x;
  Type type = x.builder->getIntegerType(width);
  if (width < x.width())
    return x.castTo<arith::TruncIOp>(type);
  return isUnsigned ? x.castTo<arith::ExtUIOp>(type) : x.castTo<arith::ExtSIOp>(type);
}

Vec toFloat(const Vec &x, unsigned width, bool isUnsigned) {
  Type type = floatType(x, width);
  return isUnsigned ? x.castTo<arith::UIToFPOp>(type) : x.castTo<arith::SIToFPOp>(type);
}

Vec toInteger(const Vec &x, unsigned width, bool isUnsigned) {
  Type type = x.builder->getIntegerType(width);
  return isUnsigned ? x.castTo<arith::FPToUIOp>(type) : x.castTo<arith::FPToSIOp>(type);
}

static SmallVector<Value> unwrap(const Vecs &vectors) {
  return llvm::map_to_vector<6>(vectors, [](const Vec &x) { return x.value; });
}

static Vecs wrap(const Vec &model, ValueRange values) {
  return llvm::map_to_vector<4>(values, [&](Value value) { return model.with(value); });
}

Vecs loop(const Vecs &state, function_ref<Value(const Vecs &)> proceed,
          function_ref<Vecs(const Vecs &)> step) {
  const Vec &model = state.front();
  SmallVector<Value> initial = unwrap(state);
  auto op = scf::WhileOp::create(
      *model.builder, model.loc, ValueRange(initial).getTypes(), initial,
      [&](OpBuilder &builder, Location loc, ValueRange values) {
        scf::ConditionOp::create(builder, loc, proceed(wrap(model, values)), values);
      },
      [&](OpBuilder &builder, Location loc, ValueRange values) {
        scf::YieldOp::create(builder, loc, unwrap(step(wrap(model, values))));
      });
  return wrap(model, op.getResults());
}

Vecs patchLanes(const Vec &mask, const Vecs &usual, function_ref<Vecs()> rare) {
  auto op = scf::IfOp::create(
      *mask.builder, mask.loc, anyLane(mask),
      [&](OpBuilder &builder, Location loc) {
        Vecs patched = rare();
        for (auto [patch, other] : llvm::zip_equal(patched, usual))
          patch = select(mask, patch, other);
        scf::YieldOp::create(builder, loc, unwrap(patched));
      },
      [&](OpBuilder &builder, Location loc) { scf::YieldOp::create(builder, loc, unwrap(usual)); });
  return wrap(mask, op.getResults());
}

/// `count` lanes from `first` on, starting over at the end.
static Vec slice(const Vec &x, int64_t first, int64_t count) {
  if (count == x.lanes())
    return x;
  SmallVector<int64_t, 64> lanes;
  for (int64_t i = 0; i < count; ++i)
    lanes.push_back((first + i) % x.lanes());
  return x.emit<vector::ShuffleOp>(x.value, x.value, ArrayRef(lanes));
}

static Vec join(ArrayRef<Vec> pieces) {
  if (pieces.size() == 1)
    return pieces.front();
  Vec low = join(pieces.take_front(pieces.size() / 2));
  Vec high = join(pieces.drop_front(pieces.size() / 2));
  auto lanes = llvm::to_vector<64>(llvm::seq<int64_t>(2 * low.lanes()));
  return low.emit<vector::ShuffleOp>(low.value, high.value, ArrayRef(lanes));
}

Vec opaque(const Vec &x) { return x.emit<LLVM::FreezeOp>(x.value); }

Vec perRegister(const Vecs &inputs, function_ref<Vec(const Vecs &)> compute) {
  const Vec &model = inputs.front();
  int64_t native = model.machine->vectorBits / model.width();
  Vecs results;
  for (int64_t first = 0; first < model.lanes(); first += native) {
    Vecs pieces;
    for (const Vec &input : inputs)
      pieces.push_back(slice(input, first, native));
    results.push_back(compute(pieces));
  }
  return slice(join(results), 0, model.lanes());
}

} // namespace gk::vec
