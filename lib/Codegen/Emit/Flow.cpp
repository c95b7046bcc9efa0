// Control flow is emitted in the scf dialect.

#include "Flow.h"

#include "Nest/Rounding.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace gk {

Value Flow::compare(Predicate predicate, const Int &a, const Int &b) {
  Value lhs = get(a), rhs = get(b);
  return emit<LLVM::ICmpOp>(predicate, lhs, rhs);
}

Int Flow::select(Value condition, const Int &onTrue, const Int &onFalse) {
  Value first = get(onTrue), second = get(onFalse);
  return {*this, emit<LLVM::SelectOp>(condition, first, second)};
}

Int Flow::loop(const Int &begin, const Int &end, int64_t step, function_ref<void(Int)> body) {
  bool isStatic = begin.isStatic() && end.isStatic();
  if (isStatic && end.getConstant() <= begin.getConstant())
    return begin;
  if (isStatic && end.getConstant() - begin.getConstant() <= step) {
    body(begin);
    return begin + step;
  }
  // The test comes last, which saves a short loop two jumps. LLVM runs no pass that would move it.
  auto run = [&] {
    Value last = get(end);
    repeat([&] {
      Int position(*this, carried.pop_back_val());
      body(position);
      carried.push_back(get(position + step));
      return emit<LLVM::ICmpOp>(Predicate::slt, carried.back(), last);
    });
  };
  carried.push_back(get(begin));
  if (isStatic)
    run();
  else if (begin.is(0))
    when(expect(compare(Predicate::slt, begin, end)), run);
  else
    when(compare(Predicate::slt, begin, end), run);
  Int reached(*this, carried.pop_back_val());
  return isStatic ? begin + roundUp(end.getConstant() - begin.getConstant(), step) : reached;
}

void Flow::repeat(function_ref<Value()> body) {
  auto passOn = [&](OpBuilder &, Location, ValueRange values) { emit<scf::YieldOp>(values); };
  auto op = emit<scf::WhileOp>(ValueRange(carried).getTypes(), carried, nullptr, passOn);
  builder.setInsertionPointToStart(op.getBeforeBody());
  carried = llvm::to_vector_of<Value>(op.getBeforeArguments());
  Value goesOn = body();
  emit<scf::ConditionOp>(goesOn, carried);
  builder.setInsertionPointAfter(op);
  carried = op.getResults();
}

void Flow::when(Value condition, function_ref<void()> then, function_ref<void()> otherwise) {
  SmallVector<Value> before = carried;
  auto op = emit<scf::IfOp>(ValueRange(before).getTypes(), condition, /*addThenBlock=*/true,
                            /*addElseBlock=*/true);
  for (auto [block, body] : {std::pair(op.thenBlock(), then), {op.elseBlock(), otherwise}}) {
    builder.setInsertionPointToStart(block);
    carried = before;
    if (body)
      body();
    emit<scf::YieldOp>(carried);
  }
  builder.setInsertionPointAfter(op);
  carried = op.getResults();
}

Value Flow::expect(Value condition) {
  return emit<LLVM::ExpectOp>(condition, emit<LLVM::ConstantOp>(builder.getI1Type(), 1));
}

void Flow::unlessZero(const Int &number, function_ref<void()> body,
                      function_ref<void()> otherwise) {
  if (!number.isStatic())
    when(compare(Predicate::ne, number, 0), body, otherwise);
  else if (!number.is(0))
    body();
  else if (otherwise)
    otherwise();
}

Value Flow::choose(Value condition, function_ref<Value()> then, function_ref<Value()> otherwise) {
  auto yielding = [&](function_ref<Value()> body) {
    return [this, body](OpBuilder &, Location) { emit<scf::YieldOp>(body()); };
  };
  return emit<scf::IfOp>(condition, yielding(then), yielding(otherwise)).getResult(0);
}

} // namespace gk
