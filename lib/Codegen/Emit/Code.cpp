// Control flow is emitted in the scf dialect, and the rest directly in the LLVM dialect.

#include "Code.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace gk {

template <typename Op>
Int Int::apply(const Int &a, const Int &b) {
  Code &code = a.code ? *a.code : *b.code;
  Value lhs = code.get(a), rhs = code.get(b);
  return {code, code.emit<Op>(lhs, rhs)};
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
  Code &code = *b.code;
  return {code, code.choose(
                    code.compare(Code::Predicate::eq, b, 1), [&] { return code.get(a); },
                    [&] { return code.get(a / b); })};
}

Int countFitting(const Int &room, const Int &size, int64_t most) {
  if (room.is(1) || (room.isStatic() && size.isStatic()))
    return std::clamp<int64_t>(room.constant / std::max<int64_t>(size.constant, 1), 1, most);
  Code &code = room.code ? *room.code : *size.code;
  auto countZeros = [&](const Int &number) {
    return Int(code, code.emit<LLVM::CountLeadingZerosOp>(code.i64, code.get(number), false));
  };
  Int sizeZeros = countZeros(size - 1), roomZeros = countZeros(room);
  Int shift = smaller(larger(sizeZeros - roomZeros - 1, 0), llvm::Log2_64(most));
  return Int::apply<LLVM::ShlOp>(1, shift);
}

Code::Code(LLVM::LLVMFuncOp function, const Setting &setting)
    : builder(function.getContext()), loc(builder.getUnknownLoc()), machine(setting.machine),
      options(setting.options), sizes(setting.sizes), math(builder, loc, machine),
      function(function), i64(builder.getI64Type()),
      pointerType(LLVM::LLVMPointerType::get(function.getContext())) {
  builder.setInsertionPointToStart(function.addEntryBlock(builder));
}

Value Code::get(const Int &number) {
  return number.value ? number.value : emit<LLVM::ConstantOp>(i64, number.constant);
}

Int Code::evaluate(const Extent &extent) {
  Int sum = extent.getConstant();
  for (const Extent::Term &term : extent.getTerms()) {
    Int product = term.coefficient;
    for (SymbolId symbol : term.symbols)
      product = product * getSymbol(symbol);
    sum = sum + product;
  }
  return sum;
}

Value Code::compare(Predicate predicate, const Int &a, const Int &b) {
  Value lhs = get(a), rhs = get(b);
  return emit<LLVM::ICmpOp>(predicate, lhs, rhs);
}

Int Code::select(Value condition, const Int &onTrue, const Int &onFalse) {
  Value first = get(onTrue), second = get(onFalse);
  return {*this, emit<LLVM::SelectOp>(condition, first, second)};
}

Int Code::loop(const Int &begin, const Int &end, int64_t step, function_ref<void(Int)> body) {
  bool isStatic = begin.isStatic() && end.isStatic();
  if (isStatic && end.constant <= begin.constant)
    return begin;
  if (isStatic && end.constant - begin.constant <= step) {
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
  return isStatic ? begin + roundUp(end.constant - begin.constant, step) : reached;
}

void Code::repeat(function_ref<Value()> body) {
  auto passOn = [&](OpBuilder &, Location, ValueRange values) { emit<scf::YieldOp>(values); };
  auto op = emit<scf::WhileOp>(ValueRange(carried).getTypes(), carried, nullptr, passOn);
  builder.setInsertionPointToStart(op.getBeforeBody());
  carried = llvm::to_vector_of<Value>(op.getBeforeArguments());
  Value goesOn = body();
  emit<scf::ConditionOp>(goesOn, carried);
  builder.setInsertionPointAfter(op);
  carried = op.getResults();
}

void Code::when(Value condition, function_ref<void()> then, function_ref<void()> otherwise) {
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

Value Code::expect(Value condition) {
  return emit<LLVM::ExpectOp>(condition, emit<LLVM::ConstantOp>(builder.getI1Type(), 1));
}

void Code::unlessZero(const Int &number, function_ref<void()> body,
                      function_ref<void()> otherwise) {
  if (!number.isStatic())
    when(compare(Predicate::ne, number, 0), body, otherwise);
  else if (!number.is(0))
    body();
  else if (otherwise)
    otherwise();
}

Value Code::choose(Value condition, function_ref<Value()> then, function_ref<Value()> otherwise) {
  auto yielding = [&](function_ref<Value()> body) {
    return [this, body](OpBuilder &, Location) { emit<scf::YieldOp>(body()); };
  };
  return emit<scf::IfOp>(condition, yielding(then), yielding(otherwise)).getResult(0);
}

Type Code::getMemoryType(Type element) {
  return element.isInteger(1) ? IntegerType::get(element.getContext(), 8)
                              : ElementMath::registerType(element);
}

Value Code::advance(Value pointer, Type element, const Int &count) {
  if (count.is(0))
    return pointer;
  return emit<LLVM::GEPOp>(pointerType, getMemoryType(element), pointer, ValueRange(get(count)));
}

// Users' tensors need not be aligned, even to their elements.
Value Code::load(Type type, Value pointer) { return emit<LLVM::LoadOp>(type, pointer, 1); }
void Code::store(Value value, Value pointer) { emit<LLVM::StoreOp>(value, pointer, 1); }

void Code::prefetch(Value pointer, bool forWriting, int level) {
  emit<LLVM::Prefetch>(pointer, forWriting ? 1 : 0, /*hint=*/4 - level, /*cache=*/1);
}

Value Code::allocate(Type element, int64_t count) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(&function.front());
  return emit<LLVM::AllocaOp>(pointerType, getMemoryType(element), get(count), /*alignment=*/64);
}

int64_t Code::countLanes(Value vector) {
  return cast<VectorType>(vector.getType()).getNumElements();
}

Value Code::getTable(unsigned width, int64_t lanes, function_ref<int64_t(int64_t)> entry) {
  SmallVector<APInt> entries;
  for (int64_t lane = 0; lane < lanes; ++lane)
    entries.push_back(APInt(64, entry(lane)).trunc(width));
  auto type = VectorType::get(lanes, builder.getIntegerType(width));
  return emit<LLVM::ConstantOp>(type, DenseElementsAttr::get(type, entries));
}

Value Code::getZeros(Type element, int64_t lanes) {
  return emit<LLVM::ZeroOp>(VectorType::get(lanes, getMemoryType(element)));
}

Value Code::shuffle(Value a, Value b, int64_t lanes, function_ref<int64_t(int64_t)> source) {
  SmallVector<int32_t> mask;
  for (int64_t lane = 0; lane < lanes; ++lane)
    mask.push_back(static_cast<int32_t>(source(lane)));
  return emit<LLVM::ShuffleVectorOp>(a, b, mask);
}

Value Code::extract(Value vector, int64_t start, int64_t lanes) {
  int64_t all = countLanes(vector);
  if (start == 0 && lanes == all)
    return vector;
  return shuffle(vector, vector, lanes,
                 [&](int64_t lane) { return std::min(start + lane, all - 1); });
}

Value Code::insert(Value vector, int64_t start, Value part) {
  int64_t all = countLanes(vector), end = start + countLanes(part);
  if (start == 0 && end == all)
    return part;
  return shuffle(vector, extract(part, 0, all), all, [&](int64_t lane) {
    return lane >= start && lane < end ? all + lane - start : lane;
  });
}

Value Code::getFirstLane(Value vector) { return emit<LLVM::ExtractElementOp>(vector, get(0)); }

Value Code::splat(Value value, int64_t lanes) {
  if (isa<VectorType>(value.getType())) {
    if (countLanes(value) == lanes)
      return value;
    value = getFirstLane(value);
  }
  Value empty = emit<LLVM::PoisonOp>(VectorType::get(lanes, value.getType()));
  Value first = emit<LLVM::InsertElementOp>(empty, value, get(0));
  return lanes == 1 ? first : shuffle(first, empty, lanes, [](int64_t) { return 0; });
}

} // namespace gk
