// Sizes and addresses are computed where they are used.

#include "Code.h"

using namespace mlir;

namespace gk {

Code::Code(LLVM::LLVMFuncOp function, const Setting &setting)
    : Flow(function.getContext()), machine(setting.machine), fastMath(setting.fastMath),
      sizes(setting.sizes), math(builder, loc, machine), function(function) {
  builder.setInsertionPointToStart(function.addEntryBlock(builder));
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

Value Code::advance(Value pointer, Type element, const Int &count) {
  if (count.is(0))
    return pointer;
  return emit<LLVM::GEPOp>(pointerType, getMemoryType(element), pointer, ValueRange(get(count)));
}

Value Code::allocate(Type element, int64_t count) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(&function.front());
  return emit<LLVM::AllocaOp>(pointerType, getMemoryType(element), get(count), /*alignment=*/64);
}

} // namespace gk
