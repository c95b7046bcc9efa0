// A task's closure lists the buffers and sizes that it uses, in the order of their first use.

#include "Task.h"

#include "Codegen/Emitters.h"

#include "Lowered.h"

#include "mlir/IR/OperationSupport.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace gk;

namespace {

class TaskCode : public Code {
public:
  using Code::Code;

  Int getSymbol(SymbolId symbol) override {
    if (auto local = localSymbols.find(symbol); local != localSymbols.end())
      return local->second;
    if (isLocal(symbol))
      return derive(Symbol(sizes.getSymbol(symbol)));
    return {*this, capture({false, symbol}, i64)};
  }

  Value getBuffer(BufferId buffer) override {
    Value local = localBuffers.lookup(buffer);
    return local ? local : capture({true, buffer}, pointerType);
  }

  /// Only small arrays go on the stack, so that a thread with little of it can run a model.
  Value allocate(Type element, int64_t count) override {
    constexpr int64_t maxStackBytes = 8 << 10;
    int64_t bytes = roundUp(count * getElementBytes(element), cacheLine);
    if (stackBytes + bytes <= maxStackBytes) {
      stackBytes += bytes;
      return Code::allocate(element, count);
    }
    return takeScratch(bytes);
  }

  Value allocateExtent(Type element, const Extent &count) override {
    if (count.isStatic())
      return allocate(element, count.getConstant());
    return takeScratch(sizes.countBlocks(count * getElementBytes(element), cacheLine) * cacheLine);
  }

  SmallVector<Task::Capture> closure;
  Extent scratchBytes;

private:
  /// Whether it depends on the tile of a chain.
  bool isLocal(SymbolId id) const {
    auto mentionsLocal = [&](const Extent &extent) {
      return llvm::any_of(extent.getTerms(), [&](const Extent::Term &term) {
        return llvm::any_of(term.symbols,
                            [&](SymbolId part) { return localSymbols.contains(part); });
      });
    };
    return llvm::any_of(sizes.getSymbol(id).operands, mentionsLocal);
  }

  Value takeScratch(const Extent &bytes) {
    if (scratchBytes == 0)
      addScratchArgument();
    OpBuilder::InsertionGuard guard(builder);
    if (scratchBytes.isStatic())
      builder.setInsertionPointToStart(&function.front());
    return advance(function.getArguments().back(), builder.getI8Type(),
                   evaluate(std::exchange(scratchBytes, scratchBytes + bytes)));
  }

  void addScratchArgument() {
    unsigned number = function.front().addArgument(pointerType, loc).getArgNumber();
    function.setFunctionType(getTaskType(builder.getContext(), /*takesScratch=*/true));
    function.setArgAttr(number, LLVM::LLVMDialect::getNoAliasAttrName(), builder.getUnitAttr());
    function.setArgAttr(number, LLVM::LLVMDialect::getAlignAttrName(),
                        builder.getI64IntegerAttr(cacheLine));
  }

  Value capture(Task::Capture what, Type type) {
    Value &value = captured[{what.isBuffer, what.id}];
    if (!value) {
      OpBuilder::InsertionGuard guard(builder);
      builder.setInsertionPointToStart(&function.front());
      value = load(type, advance(function.getArgument(0), i64, std::ssize(closure)));
      closure.push_back(what);
    }
    return value;
  }

  DenseMap<std::pair<unsigned, unsigned>, Value> captured;
  int64_t stackBytes = 0;
};

} // namespace

static llvm::hash_code hashBody(LLVM::LLVMFuncOp function) {
  llvm::hash_code hash(0);
  function.getBody().walk(
      [&](Operation *op) { hash = llvm::hash_combine(hash, op->getName(), op->hashProperties()); });
  return hash;
}

LLVM::LLVMFunctionType gk::getTaskType(MLIRContext *context, bool takesScratch) {
  Type pointer = LLVM::LLVMPointerType::get(context), i64 = IntegerType::get(context, 64);
  SmallVector<Type> arguments{pointer, i64, i64};
  if (takesScratch)
    arguments.push_back(pointer);
  return LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(context), arguments);
}

Task TaskEmitter::emit(const KernelStep &step, const KernelPlan &plan, const Setting &setting) {
  auto builder = OpBuilder::atBlockEnd(module.getBody());
  LLVM::LLVMFunctionType type = getTaskType(module.getContext(), /*takesScratch=*/false);
  std::string name = ("gk." + step.name + "." + Twine(count++)).str();
  auto function = LLVM::LLVMFuncOp::create(builder, builder.getUnknownLoc(), name, type,
                                           LLVM::Linkage::Internal);
  function.setNoUnwind(true);
  // LLVM does not align the stack for spills. One that straddles two pages can halve the speed.
  SmallVector<Attribute, 2> attributes{
      builder.getStrArrayAttr({"alignstack", llvm::utostr(setting.machine.vectorBits / 8)})};
  if (step.hasShortLoops)
    attributes.push_back(builder.getStringAttr(lowered::shortLoopsAttr));
  function.setPassthroughAttr(builder.getArrayAttr(attributes));

  std::unique_ptr<StepEmitter> emitter = createEmitter(step, plan);
  TaskCode code(function, setting);
  // A caller that wants all the units need not count them.
  Int end = smaller({code, function.getArgument(2)}, emitter->divide(code).countBlocks());
  emitter->emitUnits(code, {code, function.getArgument(1)}, end);
  code.emit<LLVM::ReturnOp>(ValueRange());

  auto &candidates = emitted[hashBody(function)];
  for (LLVM::LLVMFuncOp earlier : candidates)
    if (OperationEquivalence::isRegionEquivalentTo(&earlier.getBody(), &function.getBody(),
                                                   OperationEquivalence::IgnoreLocations)) {
      function.erase();
      return {earlier, code.closure, code.scratchBytes, std::move(emitter)};
    }
  candidates.push_back(function);
  return {function, code.closure, code.scratchBytes, std::move(emitter)};
}
