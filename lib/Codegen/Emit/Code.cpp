// Sizes and addresses are computed where they are used.

#include "Code.h"

#include "llvm/Support/FormatVariadic.h"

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

Int Code::derive(const Symbol &symbol) {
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

Value Code::allocateExtent(Type element, const Extent &count) {
  assert(count.isStatic() && "only a task has scratch");
  return allocate(element, count.getConstant());
}

Value Code::getRepeated(TypedAttr value, int64_t count) {
  auto real = dyn_cast<FloatAttr>(value);
  APInt bits = real ? real.getValue().bitcastToAPInt() : cast<IntegerAttr>(value).getValue();
  bits = bits.zext(8 * getElementBytes(value.getType()));
  std::string name =
      llvm::formatv("gk.repeated.{0}xi{1}.{2:x-}", count, bits.getBitWidth(), bits.getZExtValue());
  auto module = function->getParentOfType<ModuleOp>();
  // They stand first, so the search is short.
  auto global = module.lookupSymbol<LLVM::GlobalOp>(name);
  if (!global) {
    auto atStart = OpBuilder::atBlockBegin(module.getBody());
    auto type = VectorType::get(count, builder.getIntegerType(bits.getBitWidth()));
    global = LLVM::GlobalOp::create(atStart, loc, type, /*isConstant=*/true, LLVM::Linkage::Private,
                                    name, DenseElementsAttr::get(type, bits), cacheLine);
  }
  return emit<LLVM::AddressOfOp>(global);
}

} // namespace gk
