// Reads a region of StableHLO's whose ops, already converted, work on tensors of one element.

#include "ScalarRegion.h"

#include "Importer.h"

#include "Expand/Expanders/Alternatives/Rebuilding.h"
#include "Expand/Expanders/Formulas.h"

#include "mlir/IR/Matchers.h"

#include <map>

using namespace mlir;
using namespace gk;

Tensor gk::mapOverElements(Emitter &emit, Block &body, Value scalar, ArrayRef<Tensor> arguments) {
  DenseMap<Value, Tensor> whole;
  for (auto [argument, tensor] : llvm::zip_equal(body.getArguments(), arguments))
    whole[argument] = tensor;
  auto find = [&](Value x) {
    bool isFixed = x.getParentBlock() != &body || matchPattern(x, m_Constant());
    return isFixed && tensorType(x).getRank() == 0 ? like(arguments[0], importTensor(emit, x))
                                                   : whole.lookup(x);
  };
  for (Operation &op : body) {
    if (!op.hasTrait<Elementwise>())
      continue;
    auto operands =
        llvm::map_to_vector(op.getOperands(), [&](Value x) { return find(x).getValue(); });
    Type type = arguments[0].getType().clone(getElementTypeOrSelf(op.getResult(0)));
    if (!llvm::is_contained(operands, Value()))
      whole[op.getResult(0)] = emit.tensor(rebuild(emit, &op, operands, type)->getResult(0));
  }
  return find(scalar);
}

namespace {

/// Tells which values of a comparator are the same formula, and of which of its two elements.
class ComparatorTerms {
public:
  explicit ComparatorTerms(Block &comparator) {
    for (BlockArgument x : comparator.getArguments()) {
      unsigned side = x.getArgNumber() % 2;
      terms[x] = {comparator.getArgument(x.getArgNumber() - side), side == 0, side == 1};
    }
    std::map<std::vector<const void *>, Value> formulas;
    for (Operation &op : comparator) {
      if (op.getNumResults() != 1 || op.getNumRegions() != 0)
        continue;
      Value x = op.getResult(0);
      std::vector<const void *> spelling{op.getName().getAsOpaquePointer(),
                                         op.getAttrDictionary().getAsOpaquePointer(),
                                         x.getType().getAsOpaquePointer()};
      Term term;
      for (Value operand : op.getOperands()) {
        Term part = get(operand);
        spelling.push_back(part.formula.getAsOpaquePointer());
        term.readsFirst |= part.readsFirst;
        term.readsSecond |= part.readsSecond;
      }
      term.formula = formulas.try_emplace(spelling, x).first->second;
      terms[x] = term;
    }
  }

  /// The key that `test` compares by `predicate`, with the first element on the left.
  Value findKey(Value test, Comparison predicate, Comparison mirrored) const {
    auto compare = test.getDefiningOp<CompareOp>();
    if (!compare)
      return {};
    Value left = compare.getLhs(), right = compare.getRhs();
    bool isMirrored = get(left).readsSecond;
    if (isMirrored)
      std::swap(left, right);
    bool fits = compare.getPredicate() == (isMirrored ? mirrored : predicate) &&
                get(left).formula == get(right).formula && !get(left).readsSecond &&
                !get(right).readsFirst;
    return fits ? get(left).formula : Value();
  }

private:
  struct Term {
    /// The earliest value that is this formula, of either element.
    Value formula;
    bool readsFirst = false, readsSecond = false;
  };

  Term get(Value x) const { return terms.lookup_or(x, Term{x}); }

  DenseMap<Value, Term> terms;
};

} // namespace

SmallVector<SortKey> gk::findSortKeys(Block &comparator) {
  using enum Comparison;
  ComparatorTerms terms(comparator);
  SmallVector<SortKey> keys;
  for (Value test = comparator.back().getOperand(0);;) {
    auto either = test.getDefiningOp<OrOp>();
    Value strict = either ? either.getLhs() : test;
    Value rising = terms.findKey(strict, Lt, Gt), falling = terms.findKey(strict, Gt, Lt);
    if (!rising && !falling)
      return {};
    keys.push_back({rising ? rising : falling, /*descending=*/!rising});
    if (!either)
      return keys;
    auto tie = either.getRhs().getDefiningOp<AndOp>();
    if (!tie || terms.findKey(tie.getLhs(), Eq, Eq) != keys.back().scalar)
      return {};
    test = tie.getRhs();
  }
}
