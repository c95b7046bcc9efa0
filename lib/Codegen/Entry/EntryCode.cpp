// No size that a caller passes may trap here, or get past the checks into a kernel.

#include "EntryCode.h"

#include "Analysis/FlowOrder.h"
#include "Codegen/Emit/Lanes.h"
#include "Codegen/Emit/Vectors.h"
#include "Dialect/Origin.h"
#include "Dialect/Resources.h"
#include "Fusion/Describe.h"
#include "gk/Runtime/ABI.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace gk;

LLVM::GlobalOp Messages::get(Operation *op, StringRef rule) {
  std::string text =
      (describeLocation(op->getLoc()) + ": '" + getOrigin(op) + "' op " + rule).str();
  LLVM::GlobalOp &global = globals[text];
  if (!global) {
    auto builder = OpBuilder::atBlockEnd(module.getBody());
    text.push_back('\0');
    global = LLVM::GlobalOp::create(builder, builder.getUnknownLoc(),
                                    LLVM::LLVMArrayType::get(builder.getI8Type(), text.size()),
                                    /*isConstant=*/true, LLVM::Linkage::Private,
                                    "gk.message." + std::to_string(globals.size()),
                                    builder.getStringAttr(text));
  }
  return global;
}

EntryCode::EntryCode(LLVM::LLVMFuncOp function, const Setting &setting, const PlannedGraph &graph,
                     Messages &messages, unsigned inputs, unsigned error)
    : Code(function, setting), graph(graph), inputs(function.getArgument(inputs)),
      messages(messages), error(function.getArgument(error)) {}

Value EntryCode::loadField(Value array, unsigned number, Field field) {
  return load(pointerType, advance(array, i64, 2 * int64_t(number) + llvm::to_underlying(field)));
}

void EntryCode::returnStatus(int32_t status) {
  emit<LLVM::ReturnOp>(Value(emit<LLVM::ConstantOp>(builder.getI32Type(), status)));
}

Int EntryCode::getSymbol(SymbolId symbol) {
  if (auto known = symbols.find(symbol); known != symbols.end())
    return known->second;
  Int value = computeSymbol(Symbol(sizes.getSymbol(symbol)));
  return symbols[symbol] = value;
}

void EntryCode::inBranch(function_ref<void()> body) {
  llvm::SaveAndRestore keepSymbols(symbols);
  llvm::SaveAndRestore keepScalars(scalars);
  llvm::SaveAndRestore keepNumbers(numbers);
  body();
}

Int EntryCode::computeSymbol(const Symbol &symbol) {
  if (symbol.kind == Symbol::Kind::Dim) {
    if (Value size = axes.lookup({symbol.value, symbol.axis}))
      return {*this, size};
    Value shape = loadField(inputs, cast<BlockArgument>(symbol.value).getArgNumber(), Field::Shape);
    return {*this, load(i64, advance(shape, i64, symbol.axis))};
  }
  if (symbol.kind == Symbol::Kind::Index) {
    // It must have the value that the checks saw, which for (a * b) / b is a even if b is 0.
    std::optional<Extent> formula = graph.sizes.findFormula(symbol.value);
    return formula ? evaluate(*formula) : Int(*this, computeScalar(symbol.value));
  }
  return derive(symbol);
}

Value EntryCode::loadSize(ReadSizeOp op, Value data) {
  Type element = getElementTypeOrSelf(op.getInput());
  Value size = loadRun(*this, advance(data, element, op.getPosition()), element, 1, 1);
  return getFirstLane(*this, math.convert(size, element, i64));
}

Value EntryCode::loadNumber(BlockArgument argument, int64_t position) {
  sizeArguments.insert(static_cast<int32_t>(argument.getArgNumber()));
  Type element = getElementTypeOrSelf(argument), stored = getMemoryType(element);
  Value address =
      advance(loadField(inputs, argument.getArgNumber(), Field::Data), stored, position);
  // No size has been checked yet. If the argument is too short, any readable address will do.
  if (!tensorType(argument).hasStaticShape()) {
    Value shape = loadField(inputs, argument.getArgNumber(), Field::Shape);
    Int count = 1;
    for (int64_t axis = 0; axis < tensorType(argument).getRank(); ++axis)
      count = count * Int(*this, load(i64, advance(shape, i64, axis)));
    address = emit<LLVM::SelectOp>(compare(Predicate::slt, position, count), address, inputs);
  }
  Value number = loadRun(*this, address, stored, 1, 1);
  return element.isInteger(1) ? math.convert(number, stored, element) : number;
}

static Attribute findConstantAt(ElementPlace place) {
  auto constant = place.first.getDefiningOp<ConstantOp>();
  return constant ? toDense(constant.getValue()).getValues<Attribute>()[place.second] : nullptr;
}

Value EntryCode::computeNumber(ElementPlace place) {
  place = traceElement(place);
  if (Value known = numbers.lookup(place))
    return known;
  Operation *op = place.first.getDefiningOp();
  Value number;
  if (!op) {
    number = loadNumber(cast<BlockArgument>(place.first), place.second);
  } else if (Attribute constant = findConstantAt(place)) {
    number = math.constant(cast<TypedAttr>(constant), 1);
  } else if (isa<FromSizeOp>(op)) {
    number = splat(*this, getScalar(lookThroughKernels(op->getOperand(0))), 1);
  } else {
    SmallVector<Value> operands;
    SmallVector<Attribute> constants;
    for (Value operand : op->getOperands()) {
      operands.push_back(computeNumber({operand, 0}));
      constants.push_back(findConstantAt(traceElement({operand, 0})));
    }
    number = math.apply(op, operands, constants);
  }
  return numbers[place] = number;
}

Value EntryCode::readGivenSize(ReadSizeOp op) {
  Value number = computeNumber({op.getInput(), op.getPosition()});
  return getFirstLane(*this, math.convert(number, getElementTypeOrSelf(op.getInput()), i64));
}

Value EntryCode::getScalar(Value scalar) {
  return scalar.getType().isIndex() ? get(evaluate(graph.sizes.at(scalar).getSizeAsDefined(scalar)))
                                    : computeScalar(scalar);
}

/// The same op as in the graph, with i64 for `index`.
Value EntryCode::computeScalar(Value value) {
  if (Value known = scalars.lookup(value))
    return known;
  Operation *op = value.getDefiningOp();
  if (auto read = dyn_cast<ReadSizeOp>(op))
    return scalars[value] = readGivenSize(read);
  auto operands =
      llvm::map_to_vector(op->getOperands(), [&](Value operand) { return getScalar(operand); });
  Type type = convertScalarType(value.getType());
  if (isa<arith::IndexCastOp, arith::IndexCastUIOp>(op)) {
    Type from = operands.front().getType();
    if (isa<arith::IndexCastUIOp>(op))
      from = builder.getIntegerType(from.getIntOrFloatBitWidth(), /*isSigned=*/false);
    return scalars[value] =
               getFirstLane(*this, math.convert(splat(*this, operands.front(), 1), from, type));
  }

  Value isTrivial, trivial;
  if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp, arith::FloorDivSIOp,
          arith::CeilDivSIOp, arith::CeilDivUIOp>(op)) {
    // Dividing by 0 gives 0, as it does for tensors. Dividing by -1 may trap too.
    auto constant = [&](int64_t number) -> Value { return emit<LLVM::ConstantOp>(type, number); };
    Value shifted = emit<LLVM::AddOp>(operands[1], constant(1));
    isTrivial = emit<LLVM::ICmpOp>(Predicate::ult, shifted, constant(2));
    trivial = isa<arith::RemSIOp, arith::RemUIOp>(op) ? constant(0)
                                                      : emit<LLVM::MulOp>(operands[0], operands[1]);
    operands[1] = emit<LLVM::SelectOp>(isTrivial, constant(1), operands[1]);
  }
  Operation *clone = builder.clone(*op);
  clone->setOperands(operands);
  for (Value result : clone->getResults())
    result.setType(convertScalarType(result.getType()));
  Value result = clone->getResult(cast<OpResult>(value).getResultNumber());
  return scalars[value] = isTrivial ? emit<LLVM::SelectOp>(isTrivial, trivial, result) : result;
}

std::tuple<Value, Int, Int> EntryCode::test(const SizeCheck &check) {
  auto all = llvm::map_to_vector(check.sizes, [&](const Extent &size) { return evaluate(size); });
  Int first = all.front(), second = all[std::min<size_t>(1, all.size() - 1)];
  auto orEquals = [&](Value holds, const Int &size, const Int &number) -> Value {
    return emit<LLVM::OrOp>(holds, compare(Predicate::eq, size, number));
  };
  switch (check.kind) {
  case SizeCheck::Kind::Equal:
    return {compare(Predicate::eq, first, second), first, second};
  case SizeCheck::Kind::Broadcast:
    return {orEquals(orEquals(compare(Predicate::eq, first, second), first, 1), second, 1), first,
            second};
  case SizeCheck::Kind::BroadcastTo:
    return {orEquals(compare(Predicate::eq, first, second), first, 1), first, second};
  case SizeCheck::Kind::AtMost:
    return {compare(Predicate::sle, first, second), first, second};
  case SizeCheck::Kind::IndexInRange:
    return {orEquals(compare(Predicate::ult, first, second), all[2], 0), first, second};
  case SizeCheck::Kind::Countable:
    break;
  }
  // The count must not wrap. An empty axis counts as 1, since strides must not overflow either.
  // A size that has itself wrapped below 0 is huge without its sign.
  constexpr int64_t limit = int64_t(1) << 56;
  auto type = LLVM::LLVMStructType::getLiteral(builder.getContext(), {i64, builder.getI1Type()});
  auto atLeastOne = [&](const Int &size) {
    return size.isStatic() ? Int(size.is(0) ? 1 : size.getConstant())
                           : Int(*this, emit<LLVM::UMaxOp>(get(size), get(1)));
  };
  Int count = atLeastOne(first);
  for (const Int &size : llvm::drop_begin(all)) {
    Value before = get(count), factor = get(atLeastOne(size));
    Value product = emit<LLVM::UMulWithOverflowOp>(type, before, factor);
    Int wrapped(*this, emit<LLVM::ExtractValueOp>(product, 0));
    count = select(emit<LLVM::ExtractValueOp>(product, 1), limit * 64, wrapped);
  }
  return {compare(Predicate::ule, count, limit), count, limit};
}

void EntryCode::checkSizes(const Phase &phase, bool early) {
  for (const SizeCheck &check : graph.sizes.in(phase).getChecks())
    if (early == (phase.alwaysRuns && !graph.sizes.isAnyLate(check.sizes))) {
      auto [holds, first, second] = test(check);
      require(holds, GK_SIZE_ERROR, check.op, check.rule, first, second);
    }
}

void EntryCode::checkEarlySizes() {
  // A kernel may overwrite the argument that holds a size.
  func::FuncOp body = graph.function;
  body.walk([&](ReadSizeOp read) {
    if (std::optional<GivenNumbers> given = findGivenNumbers(read))
      for (ElementPlace place : given->ofArguments)
        computeNumber(place);
  });
  for (const Phase *phase : graph.sizes.phases.in(&body.front()))
    checkSizes(*phase, /*early=*/true);
}

void EntryCode::checkLateSizes(const Phase &phase) { checkSizes(phase, /*early=*/false); }

void EntryCode::require(Value holds, int32_t status, Operation *op, StringRef rule,
                        const Int &first, const Int &second) {
  Block *&failed = exits[status];
  if (!failed) {
    OpBuilder::InsertionGuard guard(builder);
    failed = builder.createBlock(&function.getBody(), function.end(), {pointerType, i64, i64},
                                 {loc, loc, loc});
    for (BlockArgument field : failed->getArguments())
      store(field, advance(error, i64, field.getArgNumber()));
    returnStatus(status);
  }
  SmallVector<Value> report{emit<LLVM::AddressOfOp>(messages.get(op, rule)), get(first),
                            get(second)};
  auto *next = new Block;
  next->insertAfter(builder.getBlock());
  emit<LLVM::CondBrOp>(holds, next, ValueRange(), failed, report);
  builder.setInsertionPointToStart(next);
}

Value EntryCode::mayRun(const Phase &phase) {
  if (phase.alwaysRuns)
    return emit<LLVM::ConstantOp>(builder.getI1Type(), 1);
  if (Value known = chances.lookup(&phase))
    return known;
  Value may = mayRun(*phase.previous);
  auto needs = [&](Value condition) { may = emit<LLVM::AndOp>(may, condition); };
  Operation *holder = phase.block->getParentOp();
  if (auto branch = dyn_cast<scf::IfOp>(holder);
      branch && !graph.sizes.isLate(branch.getCondition())) {
    Value taken = emit<LLVM::ConstantOp>(builder.getI1Type(), phase.block == branch.thenBlock());
    needs(emit<LLVM::ICmpOp>(Predicate::eq, getScalar(branch.getCondition()), taken));
  }
  if (auto loop = dyn_cast<scf::ForOp>(holder); loop && !graph.sizes.isLate(loop.getLowerBound()) &&
                                                !graph.sizes.isLate(loop.getUpperBound())) {
    Value first = getScalar(loop.getLowerBound()), end = getScalar(loop.getUpperBound());
    needs(emit<LLVM::ICmpOp>(loop.getUnsignedCmp() ? Predicate::ult : Predicate::slt, first, end));
  }
  for (const SizeCheck &check : graph.sizes.in(phase).getChecks())
    if (!graph.sizes.isAnyLate(check.sizes))
      needs(std::get<Value>(test(check)));
  return chances[&phase] = may;
}

Int EntryCode::countBytes(const Slot::Need &need) {
  Int bytes = evaluate(need.bytes);
  if (bytes.isStatic() || !need.phase->previous)
    return bytes;
  // If a check that is still to come will fail, this may be any number.
  return select(mayRun(*need.phase), smaller(larger(bytes, 0), int64_t(1) << 61), 0);
}

WorkspaceOffsets EntryCode::layOutWorkspace() {
  WorkspaceOffsets offsets;
  for (const auto &[number, slot] : graph.buffers.slots) {
    if (slot.isAllocated)
      continue;
    Int bytes = countBytes(slot.needs.front());
    for (const Slot::Need &other : llvm::drop_begin(slot.needs))
      bytes = larger(bytes, countBytes(other));
    Int aligned = divideUp(bytes, GK_WORKSPACE_ALIGNMENT) * GK_WORKSPACE_ALIGNMENT;
    offsets.slots.emplace(number, offsets.end);
    // No memory is this large, and the sum must not wrap.
    offsets.end = smaller(offsets.end + aligned, int64_t(1) << 62);
  }
  return offsets;
}
