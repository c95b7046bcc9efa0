// Walks the ops twice: in their own order for the checks, and by the flow of values for the facts.

#include "SizeAnalysis.h"

#include "Dialect/Sizes.h"
#include "SizeWalk.h"

using namespace mlir;
using namespace gk;

SizeAnalysis::SizeAnalysis(Symbols &symbols, SizeAnalysis *previous, ArrayRef<Operation *> ops,
                           ArrayRef<Operation *> byFlow)
    : symbols(symbols), inProgramOrder(std::make_unique<SizeWalk>(
                            symbols, checks, previous ? previous->inProgramOrder.get() : nullptr)),
      inFlowOrder(std::make_unique<SizeWalk>(symbols, checks,
                                             previous ? previous->inFlowOrder.get() : nullptr,
                                             inProgramOrder.get())) {
  for (Operation *op : ops)
    inProgramOrder->visit({op});
  // Of two equal symbols one must go, and where n = a + b = c + d, n cannot become both. Such
  // choices depend on which fact comes first, so the facts come in an order of their own.
  for (FlowStep step : findCopies(byFlow))
    if (hasDynamicSize(step.op))
      inFlowOrder->visit(step);
}

SizeAnalysis::~SizeAnalysis() = default;

Extents SizeAnalysis::getShape(Value tensor) {
  RankedTensorType type = tensorType(tensor);
  Extents shape(type.getShape());
  for (int64_t axis = 0; axis < type.getRank(); ++axis)
    if (type.isDynamicDim(axis))
      shape[axis] = inFlowOrder->getSize(tensor, axis);
  if (isa<ComplexType>(type.getElementType()))
    shape.push_back(2);
  return shape;
}

Extent SizeAnalysis::getSize(Value index) { return inFlowOrder->getSize(index); }

Extent SizeAnalysis::getSizeAsDefined(Value index) {
  return inProgramOrder->getSizeAsDefined(index);
}

Extents SizeAnalysis::getSizes(ArrayRef<int64_t> mixed, ValueRange values) {
  auto next = values.begin();
  return llvm::map_to_vector<4>(mixed, [&](int64_t size) {
    return ShapedType::isDynamic(size) ? getSize(*next++) : Extent(size);
  });
}

Extent SizeAnalysis::resolve(const Extent &extent) { return inFlowOrder->resolve(extent); }

Extent SizeAnalysis::isNotOne(const Extent &size) {
  if (size.isStatic())
    return size == 1 ? 0 : 1;
  return inFlowOrder->derive(Symbol::Kind::IsNotOne, {size});
}

Extent SizeAnalysis::countBlocks(const Extent &size, int64_t block) {
  return inFlowOrder->derive(Symbol::Kind::Blocks, {size, block});
}

Extent SizeAnalysis::isWithin(const Extent &size, int64_t least, int64_t most) {
  int64_t smallest = size.substitute([](SymbolId) { return 1; }).getConstant();
  if (size.isStatic() || smallest > most)
    return least <= smallest && smallest <= most ? 1 : 0;
  return inFlowOrder->derive(Symbol::Kind::IsWithin, {size, least, most});
}

bool SizeAnalysis::isZeroOrOne(const Extent &stride) const {
  if (stride.getConstant() != 0 || stride.getTerms().size() != 1)
    return false;
  const Extent::Term &term = stride.getTerms().front();
  return term.coefficient == 1 && llvm::all_of(term.symbols, [&](SymbolId id) {
           return symbols[id].kind == Symbol::Kind::IsNotOne;
         });
}

double SizeAnalysis::estimate(const Extent &extent) const {
  constexpr double typicalSize = 256;
  auto sum = static_cast<double>(extent.getConstant());
  for (const Extent::Term &term : extent.getTerms()) {
    auto value = static_cast<double>(term.coefficient);
    for (SymbolId id : term.symbols)
      if (const Symbol &symbol = symbols[id]; symbol.kind == Symbol::Kind::Local)
        value *= estimate(symbol.operands.back());
      else if (symbol.kind != Symbol::Kind::IsNotOne)
        value *= typicalSize;
    sum += value;
  }
  return sum;
}
