// Finds where the places that read an operand meet, and equates their digits.

#include "Binding.h"

using namespace mlir;

namespace gk::recognition {

/// `access`, and the same element in each tensor that it is a view of.
static SmallVector<Access, 2> listSources(TermReader &reader, const Edge &edge) {
  SmallVector<Access, 2> sources{edge.access};
  while (sources.back().value != edge.term->access.value) {
    std::optional<Access> source = reader.stepBack(sources.back());
    if (!source)
      break;
    sources.push_back(std::move(*source));
  }
  return sources;
}

/// Whether an operand is better taken from the input of `op` than from its result.
static bool isWorthPassing(Operation *op, Type result) {
  Type from = getElementTypeOrSelf(op->getOperand(0)), to = getElementTypeOrSelf(op->getResult(0));
  if (isa<CastOp>(op))
    return from == result && from.getIntOrFloatBitWidth() < to.getIntOrFloatBitWidth();
  return !isa<SliceOp>(op) || op->getOperand(0).getType() == op->getResult(0).getType();
}

namespace {

class Binder {
public:
  Binder(TermReader &reader, const Access &root)
      : reader(reader), digits(reader.getDigits()), root(root) {}

  std::optional<Binding> run(const Roles &roles) {
    Binding binding;
    for (ArrayRef<const Edge *> places : roles.operands) {
      Binding::Operand &operand = binding.operands.emplace_back();
      if (places.front() && places.front()->term->kind == Term::Kind::Number)
        operand.number = places.front()->term->number.value;
      else if (places.front() && !findSources(places, operand))
        return std::nullopt;
    }
    // Cutting one digit may call for a cut in another operand.
    for (int round = 0; round < 2; ++round)
      for (auto &[first, second] : alike)
        if (!cutLike(first, second) || !cutLike(second, first))
          return std::nullopt;
    free = digits.resolve(flatten(root.index));
    for (auto &[first, second] : alike)
      for (auto [lhs, rhs] : llvm::zip(digits.resolve(first), digits.resolve(second)))
        equate(lhs, rhs);

    binding.result = rename(root.index);
    for (Binding::Operand &operand : binding.operands) {
      for (Access &source : operand.sources)
        source.index = rename(source.index);
      if (!operand.sources.empty())
        operand.digits =
            llvm::filter_to_vector<4>(flatten(operand.sources.back().index), [&](Digit digit) {
              return !digits.getValue(digit) || varying.contains(digit);
            });
    }
    for (const Term *binder : roles.binders)
      (binder->kind == Term::Kind::Choice ? binding.choosing : binding.reduced)
          .append(rename({binder->digits}).front());
    return binding;
  }

private:
  bool findSources(ArrayRef<const Edge *> places, Binding::Operand &operand) {
    auto trails = llvm::map_to_vector<2>(
        places, [&](const Edge *edge) { return listSources(reader, *edge); });
    auto findIn = [](ArrayRef<Access> trail, Value value) {
      return llvm::find_if(trail, [&](const Access &source) { return source.value == value; });
    };
    ArrayRef<Access> shared = ArrayRef(trails.front()).drop_until([&](const Access &source) {
      return (isInGraph(source.value) || isa<BlockArgument>(source.value)) &&
             llvm::all_of(trails, [&](ArrayRef<Access> trail) {
               return findIn(trail, source.value) != trail.end();
             });
    });
    if (shared.empty())
      return false;
    for (ArrayRef<Access> trail : llvm::drop_begin(trails))
      for (auto [first, second] :
           llvm::zip_equal(shared[0].index, findIn(trail, shared[0].value)->index))
        if (first != second)
          alike.emplace_back(first, second);
    size_t count = 1;
    while (count < shared.size() && isWorthPassing(shared[count - 1].value.getDefiningOp(),
                                                   getElementTypeOrSelf(root.value)))
      ++count;
    llvm::append_range(operand.sources, shared.take_front(count));
    return true;
  }

  bool cutLike(DigitsRef position, DigitsRef other) {
    auto sizeOf = [&](Digit digit) { return digits.getSize(digit); };
    return digits.regroup(position, llvm::map_to_vector(digits.resolve(other), sizeOf)).has_value();
  }

  Digit find(Digit digit) const {
    while (leaders.contains(digit))
      digit = leaders.at(digit);
    return digit;
  }

  void equate(Digit lhs, Digit rhs) {
    lhs = find(lhs);
    rhs = find(rhs);
    if (llvm::is_contained(free, rhs))
      std::swap(lhs, rhs);
    if (lhs == rhs)
      return;
    leaders[rhs] = lhs;
    if (digits.getValue(lhs) != digits.getValue(rhs) || varying.contains(rhs))
      varying.insert(lhs);
  }

  Index rename(const Index &index) const {
    Index renamed = digits.resolve(index);
    for (Digits &axis : renamed)
      for (Digit &digit : axis)
        digit = find(digit);
    return renamed;
  }

  TermReader &reader;
  DigitTable &digits;
  const Access &root;
  /// Pairs of positions along one axis of one tensor.
  SmallVector<std::pair<Digits, Digits>> alike;
  /// The digits of the result, which keep their names.
  Digits free;
  DenseMap<Digit, Digit> leaders;
  DenseSet<Digit> varying;
};

} // namespace

std::optional<Binding> bindOperands(TermReader &reader, const Roles &roles, const Access &root) {
  return Binder(reader, root).run(roles);
}

} // namespace gk::recognition
