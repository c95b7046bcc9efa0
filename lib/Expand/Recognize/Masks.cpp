// Evaluates a mask's formula on each side of the diagonal, with its row and column as unknowns.

#include "Masks.h"

using namespace mlir;

namespace gk::recognition {

namespace {

/// A mask is a short formula, and this bounds the time on one that is not.
constexpr int maxMaskTerms = 200;

/// constant + perRow * row + perColumn * column.
struct Linear {
  double constant = 0, perRow = 0, perColumn = 0;

  bool isConstant() const { return perRow == 0 && perColumn == 0; }
  Linear plus(Linear other, double weight) const {
    return {constant + weight * other.constant, perRow + weight * other.perRow,
            perColumn + weight * other.perColumn};
  }
};

class Side {
public:
  Side(TermReader &reader, const Index &index, bool isAbove)
      : reader(reader), row(index.end()[-2]), column(index.back()), isAbove(isAbove) {}

  std::optional<Linear> evaluate(const Edge &edge) {
    const Term &term = reader.open(edge);
    if (term.kind == Term::Kind::Number)
      return Linear{term.number.value};
    if (term.kind == Term::Kind::Opaque)
      return readStored(term.access);
    if (--termsLeft < 0)
      return std::nullopt;
    if (auto slice = dyn_cast_if_present<SliceOp>(term.getOp())) {
      bool isCorner = allAre(slice.getStarts(), 0) && allAre(slice.getSteps(), 1);
      return isCorner ? evaluate(reader.read({slice.getInput(), term.access.index})) : std::nullopt;
    }
    SmallVector<Linear, 3> x;
    for (const Edge &operand : term.operands) {
      std::optional<Linear> value = evaluate(operand);
      if (!value)
        return std::nullopt;
      x.push_back(*value);
    }
    std::optional<Linear> result = combine(term, x);
    // A narrow type would round or wrap a position.
    bool isNarrow = result && !result->isConstant() &&
                    getElementTypeOrSelf(term.access.value).getIntOrFloatBitWidth() < 32;
    return isNarrow ? std::nullopt : result;
  }

private:
  bool isAt(DigitsRef position, DigitsRef axis) const {
    return reader.getDigits().getPosition(position) == reader.getDigits().getPosition(axis);
  }

  std::optional<Linear> readPosition(DigitsRef position) const {
    if (!isAt(position, row) && !isAt(position, column))
      return std::nullopt;
    return isAt(position, row) ? Linear{.perRow = 1} : Linear{.perColumn = 1};
  }

  /// A stored range of positions, or a stored triangle.
  std::optional<Linear> readStored(const Access &access) const {
    StoredData data(access.value);
    if (!data)
      return std::nullopt;
    auto offsets = llvm::seq(data.getCount());
    if (llvm::all_of(offsets, [&](int64_t at) { return data[at] == static_cast<double>(at); }) &&
        reader.getDigits().getSize(flatten(access.index)) == data.getCount())
      return readPosition(flatten(access.index));
    ShapeRef shape = shapeOf(access.value);
    if (shape.size() < 2 || shape.back() < 2 || shape.end()[-2] * shape.back() != data.getCount() ||
        !isAt(access.index.end()[-2], row) || !isAt(access.index.back(), column))
      return std::nullopt;
    double value = data[isAbove ? 1 : 0];
    bool isUniform = llvm::all_of(offsets, [&](int64_t at) {
      return (at % shape.back() > at / shape.back()) != isAbove || data[at] == value;
    });
    return isUniform ? std::optional(Linear{value}) : std::nullopt;
  }

  std::optional<Linear> compare(Comparison predicate, Linear lhs, Linear rhs) const {
    auto truth = [](bool holds) { return Linear{holds ? 1.0 : 0.0}; };
    if (lhs.isConstant() && rhs.isConstant())
      return truth(holds(predicate, lhs.constant, rhs.constant));
    Linear gap = lhs.plus(rhs, -1);
    if (gap.perRow != -gap.perColumn || predicate == Comparison::Eq || predicate == Comparison::Ne)
      return std::nullopt;
    bool nearest = holds(predicate, gap.constant + (isAbove ? gap.perColumn : 0), 0);
    bool farthest = holds(predicate, gap.perColumn * (isAbove ? HUGE_VAL : -HUGE_VAL), 0);
    return nearest == farthest ? std::optional(truth(nearest)) : std::nullopt;
  }

  std::optional<Linear> combine(const Term &term, ArrayRef<Linear> x) const {
    Operation *op = term.getOp();
    if (term.kind == Term::Kind::Position)
      return readPosition(term.digits);
    if (term.isMultiple())
      return Linear().plus(x[0], term.number.value);
    if (!op || !op->hasTrait<Elementwise>())
      return std::nullopt;
    if (isa<AddOp, SubOp>(op))
      return x[0].plus(x[1], isa<SubOp>(op) ? -1 : 1);
    if (isa<MulOp>(op) && x[0].isConstant() && x[1].isConstant())
      return Linear{x[0].constant * x[1].constant};
    if (isa<MulOp>(op) && x[1].isConstant() && x[1].constant == 1)
      return x[0];
    if (auto comparison = dyn_cast<CompareOp>(op))
      return compare(comparison.getPredicate(), x[0], x[1]);
    if (isa<SelectOp>(op))
      return x[x[0].constant != 0 ? 1 : 2];
    Type element = getElementTypeOrSelf(op->getResult(0));
    if (!element.isInteger(1))
      return isa<CastOp>(op) && getElementTypeOrSelf(op->getOperand(0)).isInteger()
                 ? std::optional(x[0])
                 : std::nullopt;
    if (isa<CastOp, NotOp>(op))
      return compare(isa<NotOp>(op) ? Comparison::Eq : Comparison::Ne, x[0], {});
    if (isa<AndOp, OrOp>(op))
      return compare(Comparison::Ge, x[0].plus(x[1], 1), {isa<AndOp>(op) ? 2.0 : 1.0});
    return std::nullopt;
  }

  TermReader &reader;
  DigitsRef row, column;
  bool isAbove;
  int termsLeft = maxMaskTerms;
};

} // namespace

std::optional<Triangle> findTriangle(Knowledge &knowledge, Value mask) {
  TermReader reader(knowledge);
  Edge element = reader.readAny(mask);
  const Index &index = element.access.index;
  if (index.size() < 2 || index.back().empty() || index.end()[-2].empty())
    return std::nullopt;
  std::optional<Linear> below = Side(reader, index, false).evaluate(element);
  std::optional<Linear> above = below ? Side(reader, index, true).evaluate(element) : std::nullopt;
  if (!above || !below->isConstant() || !above->isConstant())
    return std::nullopt;
  return Triangle{below->constant, above->constant};
}

bool mayBeInfinite(Knowledge &knowledge, Value mask) {
  TermReader reader(knowledge);
  SmallVector<Edge, 4> pending{reader.readAny(mask)};
  for (int step = 0; !pending.empty() && step < maxMaskTerms; ++step) {
    const Term &term = reader.open(pending.pop_back_val());
    if (term.access.value && !getElementTypeOrSelf(term.access.value).isFloat())
      continue;
    if (term.kind == Term::Kind::Opaque) {
      StoredData data(term.access.value);
      auto isInfinite = [&](int64_t offset) { return std::isinf(data[offset]); };
      if (!data || llvm::any_of(llvm::seq(data.getCount()), isInfinite))
        return true;
    }
    auto isDivisor = [&](const Edge &factor) {
      return factor.weight < 0 &&
             !(factor.term->kind == Term::Kind::Number && factor.term->number.isScale());
    };
    bool keepsFinite = term.kind != Term::Kind::Function ||
                       isa<SelectOp, CastOp, MaxOp, MinOp, AbsOp, TanhOp, ExpOp>(term.getOp());
    if (!keepsFinite || std::isinf(term.number.value) ||
        (term.kind == Term::Kind::Product && llvm::any_of(term.operands, isDivisor)))
      return true;
    pending.append(term.operands);
  }
  return !pending.empty();
}

} // namespace gk::recognition
