// Each operator emits an instruction only if it must.

#include "Int.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace gk {

Value Int::materialize(Writer &at) const {
  return value ? value : at.emit<LLVM::ConstantOp>(at.i64, constant);
}

template <typename Op>
Int Int::apply(const Int &a, const Int &b) {
  Writer &writer = a.writer ? *a.writer : *b.writer;
  Value lhs = a.materialize(writer), rhs = b.materialize(writer);
  return {writer, writer.emit<Op>(lhs, rhs)};
}

/// Sizes wrap as they do at run time. Size checks reject those that would.
static uint64_t wrapping(const Int &number) { return number.getConstant(); }

Int operator+(const Int &a, const Int &b) {
  if (a.isStatic() && b.isStatic())
    return static_cast<int64_t>(wrapping(a) + wrapping(b));
  if (a.is(0) || b.is(0))
    return a.is(0) ? b : a;
  return Int::apply<LLVM::AddOp>(a, b);
}

Int operator-(const Int &a, const Int &b) {
  return b.isStatic() ? a + b * -1 : Int::apply<LLVM::SubOp>(a, b);
}

Int operator*(const Int &a, const Int &b) {
  if ((a.isStatic() && b.isStatic()) || a.is(0) || b.is(0))
    return static_cast<int64_t>(wrapping(a) * wrapping(b));
  if (a.is(1) || b.is(1))
    return a.is(1) ? b : a;
  return Int::apply<LLVM::MulOp>(a, b);
}

Int operator/(const Int &a, const Int &b) {
  if (a.is(0) || b.is(1))
    return a;
  return a.isStatic() && b.isStatic() ? a.constant / b.constant : Int::apply<LLVM::UDivOp>(a, b);
}

Int operator%(const Int &a, const Int &b) {
  if (a.is(0) || b.is(1))
    return 0;
  return a.isStatic() && b.isStatic() ? a.constant % b.constant : Int::apply<LLVM::URemOp>(a, b);
}

Int smaller(const Int &a, const Int &b) {
  return a.isStatic() && b.isStatic() ? std::min(a.constant, b.constant)
                                      : Int::apply<LLVM::SMinOp>(a, b);
}

Int larger(const Int &a, const Int &b) {
  return a.isStatic() && b.isStatic() ? std::max(a.constant, b.constant)
                                      : Int::apply<LLVM::SMaxOp>(a, b);
}

Int divideRarely(const Int &a, const Int &b) {
  if (a.is(0) || b.isStatic())
    return a / b;
  Writer &writer = *b.writer;
  auto yield = [&](const Int &number) { writer.emit<scf::YieldOp>(number.materialize(writer)); };
  Value isOne =
      writer.emit<LLVM::ICmpOp>(LLVM::ICmpPredicate::eq, b.value, Int(1).materialize(writer));
  auto quotient = writer.emit<scf::IfOp>(
      isOne, [&](OpBuilder &, Location) { yield(a); },
      [&](OpBuilder &, Location) { yield(a / b); });
  return {writer, quotient.getResult(0)};
}

Int countFitting(const Int &room, const Int &size, int64_t most) {
  if (room.is(1) || (room.isStatic() && size.isStatic()))
    return std::clamp<int64_t>(room.constant / std::max<int64_t>(size.constant, 1), 1, most);
  Writer &writer = room.writer ? *room.writer : *size.writer;
  auto countZeros = [&](const Int &number) {
    return Int(writer, writer.emit<LLVM::CountLeadingZerosOp>(writer.i64,
                                                              number.materialize(writer), false));
  };
  Int sizeZeros = countZeros(size - 1), roomZeros = countZeros(room);
  Int shift = smaller(larger(sizeZeros - roomZeros - 1, 0), llvm::Log2_64(most));
  return Int::apply<LLVM::ShlOp>(1, shift);
}

} // namespace gk
