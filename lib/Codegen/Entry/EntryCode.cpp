// No size that a caller passes may trap here, or get past the checks into a kernel.

#include "EntryCode.h"

#include "Codegen/Emit/Lanes.h"
#include "Dialect/Origin.h"
#include "Dialect/Resources.h"
#include "Fusion/Describe.h"
#include "gk/Runtime/ABI.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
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

std::optional<int64_t> gk::readConstantSize(ReadSizeOp op, const MemoryLayout &buffers) {
  DenseElementsAttr dense = toDense(buffers.get(op.getInput()).data);
  if (!dense)
    return std::nullopt;
  APInt size = dense.getValues<APInt>()[op.getPosition()];
  return isUnsigned(dense.getElementType()) ? static_cast<int64_t>(size.getZExtValue())
                                            : size.getSExtValue();
}

EntryCode::EntryCode(LLVM::LLVMFuncOp function, const Setting &setting, const MemoryLayout &buffers,
                     unsigned inputs, unsigned error)
    : Code(function, setting), buffers(buffers), inputs(function.getArgument(inputs)),
      error(function.getArgument(error)) {}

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
  body();
}

Int EntryCode::computeSymbol(const Symbol &symbol) {
  if (symbol.kind == Symbol::Kind::Dim) {
    Value shape = loadField(inputs, cast<BlockArgument>(symbol.value).getArgNumber(), Field::Shape);
    return {*this, load(i64, advance(shape, i64, symbol.axis))};
  }
  if (symbol.kind == Symbol::Kind::Index) {
    // It must have the value that the checks saw, which for (a * b) / b is a even if b is 0.
    Extent defined = sizes.getSizeAsDefined(symbol.value);
    std::optional<SymbolId> id = defined.asSymbol();
    if (!id || sizes.getSymbol(*id).kind != symbol.kind ||
        sizes.getSymbol(*id).value != symbol.value)
      return evaluate(defined);
    return {*this, computeScalar(symbol.value)};
  }
  Int first = evaluate(symbol.operands.front()), last = evaluate(symbol.operands.back());
  if (symbol.kind == Symbol::Kind::Blocks)
    return divideUp(larger(first, 0), last);
  if (symbol.kind == Symbol::Kind::IsWithin) {
    Int least = evaluate(symbol.operands[1]);
    return select(compare(Predicate::ule, first - least, last - least), 1, 0);
  }
  Value isOne = compare(Predicate::eq, first, 1);
  return symbol.kind == Symbol::Kind::IsNotOne ? select(isOne, 0, 1) : select(isOne, last, first);
}

Value EntryCode::readSize(ReadSizeOp op) {
  if (std::optional<int64_t> size = readConstantSize(op, buffers))
    return get(*size);
  Type element = getElementTypeOrSelf(op.getInput());
  Value data = loadField(inputs, buffers.get(op.getInput()).place->number, Field::Data);
  Value size = loadRun(*this, advance(data, element, op.getPosition()), element, 1, 1);
  return getFirstLane(*this, math.convert(size, element, i64));
}

/// The same op as in the graph, with i64 for `index`.
Value EntryCode::computeScalar(Value value) {
  if (Value known = scalars.lookup(value))
    return known;
  Operation *op = value.getDefiningOp();
  if (auto read = dyn_cast<ReadSizeOp>(op))
    return scalars[value] = readSize(read);
  SmallVector<Value> operands;
  for (Value operand : op->getOperands())
    operands.push_back(operand.getType().isIndex() ? get(evaluate(sizes.getSizeAsDefined(operand)))
                                                   : computeScalar(operand));
  auto convert = [&](Type type) { return type.isIndex() ? i64 : type; };
  Type type = convert(value.getType());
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
    result.setType(convert(result.getType()));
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

void EntryCode::checkSizes(func::FuncOp graph, Messages &messages) {
  // A kernel may overwrite the argument that holds a size.
  for (ReadSizeOp read : graph.getOps<ReadSizeOp>())
    computeScalar(read);
  for (const SizeCheck &check : sizes.getChecks()) {
    auto [holds, first, second] = test(check);
    require(holds, GK_SIZE_ERROR, messages.get(check.op, check.rule), first, second);
  }
}

void EntryCode::require(Value holds, int32_t status, LLVM::GlobalOp message, const Int &first,
                        const Int &second) {
  Block *&failed = exits[status];
  if (!failed) {
    OpBuilder::InsertionGuard guard(builder);
    failed = builder.createBlock(&function.getBody(), function.end(), {pointerType, i64, i64},
                                 {loc, loc, loc});
    for (BlockArgument field : failed->getArguments())
      store(field, advance(error, i64, field.getArgNumber()));
    returnStatus(status);
  }
  SmallVector<Value> report{emit<LLVM::AddressOfOp>(message), get(first), get(second)};
  auto *next = new Block;
  next->insertAfter(builder.getBlock());
  emit<LLVM::CondBrOp>(holds, next, ValueRange(), failed, report);
  builder.setInsertionPointToStart(next);
}

WorkspaceOffsets EntryCode::layOutWorkspace() {
  WorkspaceOffsets offsets;
  for (const auto &[slot, candidates] : buffers.slots) {
    Int bytes = evaluate(candidates.front());
    for (const Extent &other : llvm::drop_begin(candidates))
      bytes = larger(bytes, evaluate(other));
    Int aligned = divideUp(bytes, GK_WORKSPACE_ALIGNMENT) * GK_WORKSPACE_ALIGNMENT;
    offsets.slots.emplace(slot, offsets.end);
    // No memory is this large, and the sum must not wrap.
    offsets.end = smaller(offsets.end + aligned, int64_t(1) << 62);
  }
  return offsets;
}
