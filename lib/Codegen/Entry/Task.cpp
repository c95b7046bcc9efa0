// A task's closure lists the buffers and sizes that it uses, in the order of their first use.

#include "Task.h"

#include "mlir/IR/OperationSupport.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace gk;

namespace {

class TaskCode : public Code {
public:
  using Code::Code;

  Int getSymbol(SymbolId symbol) override { return {*this, capture({false, symbol}, i64)}; }
  Value getBuffer(BufferId buffer) override { return capture({true, buffer}, pointerType); }

  SmallVector<Task::Capture> closure;

private:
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
};

} // namespace

static llvm::hash_code hashBody(LLVM::LLVMFuncOp function) {
  llvm::hash_code hash(0);
  function.getBody().walk(
      [&](Operation *op) { hash = llvm::hash_combine(hash, op->getName(), op->hashProperties()); });
  return hash;
}

Task TaskEmitter::emit(const Schedule &schedule, const Setting &setting) {
  auto builder = OpBuilder::atBlockEnd(module.getBody());
  MLIRContext *context = module.getContext();
  auto type = LLVM::LLVMFunctionType::get(
      LLVM::LLVMVoidType::get(context),
      {LLVM::LLVMPointerType::get(context), builder.getI64Type(), builder.getI64Type()});
  std::string name = ("gk." + schedule.name + "." + Twine(count++)).str();
  auto function = LLVM::LLVMFuncOp::create(builder, builder.getUnknownLoc(), name, type,
                                           LLVM::Linkage::Internal);
  function.setNoUnwind(true);
  // LLVM does not align the stack for spills. One that straddles two pages can halve the speed.
  SmallVector<Attribute, 2> attributes{
      builder.getStrArrayAttr({"alignstack", llvm::utostr(setting.machine.vectorBits / 8)})};
  if (schedule.hasShortLoops)
    attributes.push_back(builder.getStringAttr(lowered::shortLoopsAttr));
  function.setPassthroughAttr(builder.getArrayAttr(attributes));

  TaskCode code(function, setting);
  // A caller that wants all the units need not count them.
  Int end = smaller({code, function.getArgument(2)}, schedule.divide(code).countBlocks());
  schedule.emitUnits(code, {code, function.getArgument(1)}, end);
  code.emit<LLVM::ReturnOp>(ValueRange());

  auto &candidates = emitted[hashBody(function)];
  for (LLVM::LLVMFuncOp earlier : candidates)
    if (OperationEquivalence::isRegionEquivalentTo(&earlier.getBody(), &function.getBody(),
                                                   OperationEquivalence::IgnoreLocations)) {
      function.erase();
      return {earlier, code.closure};
    }
  candidates.push_back(function);
  return {function, code.closure};
}
