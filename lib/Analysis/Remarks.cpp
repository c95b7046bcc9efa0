// Writes extents as formulas, whose text does not depend on how their symbols are numbered.

#include "Remarks.h"

#include "FunctionSizes.h"

#include "mlir/IR/AsmState.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace gk;

namespace {

class ExtentPrinter {
public:
  ExtentPrinter(func::FuncOp function, const SizeAnalysis &sizes) : names(function), sizes(sizes) {}

  /// A value goes by the name in its location, if it has one.
  std::string name(Value value) {
    if (auto named = dyn_cast<NameLoc>(value.getLoc()))
      return named.getName().str();
    std::string text;
    llvm::raw_string_ostream stream(text);
    value.printAsOperand(stream, names);
    return text;
  }

  std::string list(ArrayRef<Extent> extents, int depth = 0) {
    auto texts = llvm::map_to_vector(extents, [&](auto &extent) { return print(extent, depth); });
    return "(" + llvm::join(texts, ", ") + ")";
  }

private:
  std::string print(const Symbol &symbol, int depth) {
    if (symbol.kind == Symbol::Kind::Dim)
      return llvm::formatv("{0}[{1}]", name(symbol.value), symbol.axis);
    if (symbol.kind == Symbol::Kind::Index)
      return name(symbol.value);
    // Definitions share their parts, so the whole text could be exponentially long.
    constexpr int maxDepth = 3;
    return (symbol.kind == Symbol::Kind::Broadcast ? "broadcast" : "blocks") +
           (depth < maxDepth ? list(symbol.operands, depth + 1) : "(...)");
  }

  std::string print(const Extent &extent, int depth) {
    SmallVector<std::pair<std::string, int64_t>> terms;
    for (const Extent::Term &term : extent.getTerms()) {
      auto factors = llvm::map_to_vector(
          term.symbols, [&](SymbolId id) { return print(sizes.getSymbol(id), depth); });
      llvm::sort(factors);
      if (uint64_t count = llvm::AbsoluteValue(term.coefficient); count != 1)
        factors.push_back(std::to_string(count));
      terms.emplace_back(llvm::join(factors, " * "), term.coefficient);
    }
    llvm::sort(terms);
    if (int64_t constant = extent.getConstant(); constant != 0 || terms.empty())
      terms.emplace_back(std::to_string(llvm::AbsoluteValue(constant)), constant);
    std::string text;
    for (auto &[term, sign] : terms)
      text += (text.empty() ? (sign < 0 ? "-" : "") : (sign < 0 ? " - " : " + ")) + term;
    return text;
  }

  AsmState names;
  const SizeAnalysis &sizes;
};

} // namespace

void gk::remarkOnSizes(func::FuncOp function, bool withChecks) {
  if (function.isExternal())
    return;
  FunctionSizes sizes(function);
  ExtentPrinter printer(function, sizes.in(sizes.phases.getFirst()));
  auto remarkOn = [&](ValueRange values) {
    for (Value value : values)
      if (auto type = dyn_cast<RankedTensorType>(value.getType()); type && !type.hasStaticShape())
        emitRemark(value.getLoc())
            << printer.name(value) << " has the sizes "
            << printer.list(ArrayRef(sizes.at(value).getShape(value)).take_front(type.getRank()));
  };
  function.walk<WalkOrder::PreOrder>([&](Block *block) {
    if (isa<KernelOp>(block->getParentOp()))
      return;
    remarkOn(block->getArguments());
    for (Operation &op : *block) {
      auto kernel = dyn_cast<KernelOp>(op);
      if (!kernel)
        remarkOn(op.getResults());
      else
        for (Operation &inner : *kernel.getBody())
          remarkOn(inner.getResults());
    }
    if (withChecks)
      for (const Phase *phase : sizes.phases.in(block))
        for (const SizeCheck &check : sizes.in(*phase).getChecks())
          emitRemark(check.op->getLoc())
              << "a check of " << printer.list(check.sizes) << " may fail with: " << check.rule;
  });
}
