// A search with backtracking. Each step calls `next` for the rest of the match, and undoes itself
// if that fails. The pattern's sums and products are flattened, and the graph's are opened only as
// far as it takes, since an operand may itself be a sum or a product.

#include "Matcher.h"

#include "llvm/ADT/ScopeExit.h"

using namespace mlir;

namespace gk::recognition {

namespace {

/// Each op of a longer chain of negations and the like would walk all of it.
constexpr size_t maxChain = 12;

using Next = function_ref<bool()>;
using NextScaled = function_ref<bool(Scales)>;

/// A factor with its exponent, or a term of a sum with its coefficient.
struct Part {
  const Edge *edge;
  Number weight;
};
using Parts = SmallVector<Part, 4>;

template <typename List, typename Element>
bool withPushed(List &list, const Element &element, Next next) {
  list.push_back(element);
  llvm::scope_exit undo([&] { list.pop_back(); });
  return next();
}

Parts without(Parts parts, size_t place) {
  parts.erase(parts.begin() + place);
  return parts;
}

Parts withOperands(Parts parts, const Term &term, Number weight) {
  for (const Edge &operand : term.operands)
    parts.push_back({&operand, weight * Number{operand.weight}});
  return parts;
}

bool isNumber(const Part &part) { return part.edge->term->kind == Term::Kind::Number; }
/// A root does not distribute over a product, whose factors may be negative.
bool isWhole(const Part &factor) { return std::abs(factor.weight.value) == 1; }

class Matcher {
public:
  /// With a `pattern` it guesses, and otherwise it proves.
  Matcher(Pattern *pattern, TermReader &graph)
      : pattern(pattern), own(pattern ? pattern->reader : graph), graph(graph) {
    size_t operands = pattern ? pattern->example->getNumOperands() : 0;
    result.pattern.operands.resize(operands);
    result.graph.operands.resize(operands);
  }

  bool matchEqual(const Edge &wanted, const Edge &found, Next next);

  Guess result;
  /// The terms of the graph that the pattern has stood for so far.
  SmallVector<const Term *> covered;

private:
  /// Whether the pattern ends there, at an operand.
  bool isLeaf(const Edge &wanted) const {
    Value value = wanted.term->access.value;
    return value && wanted.term->kind != Term::Kind::Number &&
           (isa<BlockArgument>(value) || isInGraph(value));
  }
  bool isUnknown(Number number) const { return pattern && pattern->isUnknown(number.value); }

  bool hasLongChain() const {
    return covered.size() >= maxChain &&
           llvm::all_of(ArrayRef(covered).take_back(maxChain), std::mem_fn(&Term::isMultiple));
  }

  bool agree(Scales scales, Next next);
  bool matchScaled(const Edge &wanted, const Edge &found, bool isGreedy, NextScaled next);
  void listFactors(Part factor, Parts &factors, Number &scale);
  bool matchFactors(const Parts &wanted, Parts found, Scales scales, bool isGreedy,
                    NextScaled next);
  bool matchAbsent(ArrayRef<Part> wanted, Next next);
  const Term *findSum(TermReader &reader, Part &part, SmallVectorImpl<const Term *> &passed);
  void listSummands(Part summand, Parts &summands);
  bool matchSummands(const Parts &wanted, Parts found, std::optional<Scales> common,
                     NextScaled next);
  bool matchTerm(const Edge &wanted, const Edge &found, bool isGreedy, NextScaled next);
  bool matchFunction(const Term &wanted, const Term &found, Next next);
  bool matchOperands(ArrayRef<const Edge *> wanted, ArrayRef<Edge> found, Next next);
  bool bind(const Edge &wanted, const Edge *found, Next next);
  bool isSameElement(const Edge &wanted, const Edge &found);

  Pattern *pattern;
  TermReader &own, &graph;
  /// Pairs that are known to match, which a formula may reach on many paths.
  SmallVector<std::pair<const Term *, const Term *>> matched;
  int stepsLeft = 20'000;
};

bool Matcher::agree(Scales scales, Next next) {
  if (pattern)
    return withPushed(result.numbers, scales, next);
  return scales.wanted.isCloseTo(scales.found) && next();
}

bool Matcher::matchEqual(const Edge &wanted, const Edge &found, Next next) {
  // A bound or a threshold gets no more slack than its type's rounding.
  if (!pattern && wanted.term->kind == Term::Kind::Number &&
      found.term->kind == Term::Kind::Number) {
    Type element = getElementTypeOrSelf(found.term->access.value);
    double number = roundTo(element, wanted.term->number.value), other = found.term->number.value;
    return (number == other || (std::isnan(number) && std::isnan(other))) && next();
  }
  return matchScaled(wanted, found, false, [&](Scales scales) { return agree(scales, next); });
}

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

/// Matches up to a constant factor. `isGreedy` would rather take such a factor out of an operand.
bool Matcher::matchScaled(const Edge &wanted, const Edge &found, bool isGreedy, NextScaled next) {
  if (wanted.term->kind == Term::Kind::Number && found.term->kind == Term::Kind::Number)
    return next({wanted.term->number, found.term->number});
  Parts factors;
  Scales scales;
  listFactors({&wanted}, factors, scales.wanted);
  return matchFactors(factors, {{&found}}, scales, isGreedy || isUnknown(scales.wanted), next);
}

void Matcher::listFactors(Part factor, Parts &factors, Number &scale) {
  const Term &term = isLeaf(*factor.edge) ? *factor.edge->term : own.open(*factor.edge);
  bool isProduct = term.kind == Term::Kind::Product && !isLeaf(*factor.edge) && --stepsLeft > 0;
  if (!isWhole(factor) || !(isProduct || (isNumber(factor) && term.number.isScale())))
    return factors.push_back(factor);
  scale = scale * term.number.toPower(factor.weight.value);
  for (const Part &inner : withOperands({}, term, factor.weight))
    listFactors(inner, factors, scale);
}

bool Matcher::matchFactors(const Parts &wanted, Parts found, Scales scales, bool isGreedy,
                           NextScaled next) {
  if (found.empty())
    return matchAbsent(wanted, [&] { return next(scales); });
  if (--stepsLeft < 0 || found.size() > 2 * wanted.size() + 4)
    return false;
  Part factor = found.pop_back_val();
  double power = factor.weight.value;

  auto keep = [&] {
    for (size_t place = 0; place < wanted.size(); ++place) {
      const Part &part = wanted[place];
      auto isAlike = [&](const Part &other) {
        return other.edge->term == part.edge->term && other.weight.value == power;
      };
      if (part.weight.value != power || llvm::any_of(ArrayRef(wanted).take_front(place), isAlike))
        continue;
      auto rest = [&](Scales inner) {
        Scales both{scales.wanted * inner.wanted.toPower(power),
                    scales.found * inner.found.toPower(power)};
        return matchFactors(without(wanted, place), found, both, isGreedy, next);
      };
      if (isWhole(factor) ? matchTerm(*part.edge, *factor.edge, isGreedy, rest)
                          : matchScaled(*part.edge, *factor.edge, false, rest))
        return true;
    }
    return false;
  };
  auto open = [&] {
    const Term &term = graph.open(*factor.edge);
    auto replaceBy = [&](const Parts &parts, Number scale) {
      return withPushed(covered, &term, [&] {
        Scales both{scales.wanted, scales.found * scale.toPower(power)};
        return matchFactors(wanted, parts, both, isGreedy, next);
      });
    };
    if (!isWhole(factor) || hasLongChain())
      return false;
    // An example has a number where the graph may have a dynamic size.
    bool isSize = pattern && isa_and_present<CastOp>(term.getOp()) && !term.operands.empty() &&
                  graph.open(term.operands[0]).kind == Term::Kind::Size;
    if (isSize || (isNumber(factor) && term.number.isScale()))
      return replaceBy(found, term.number);
    if (term.kind == Term::Kind::Product &&
        replaceBy(withOperands(found, term, factor.weight), term.number))
      return true;
    if (!term.synonym)
      return false;
    Parts parts = found;
    parts.push_back({&*term.synonym, factor.weight});
    return replaceBy(parts, {});
  };
  return isGreedy ? open() || keep() : keep() || open();
}

/// A graph may leave out a factor such as the gamma of a norm.
bool Matcher::matchAbsent(ArrayRef<Part> wanted, Next next) {
  if (wanted.empty())
    return next();
  const Edge &factor = *wanted.front().edge;
  return pattern && isLeaf(factor) && pattern->isWeight(Pattern::getOperandNumber(factor)) &&
         bind(factor, nullptr, [&] { return matchAbsent(wanted.drop_front(), next); });
}

//===----------------------------------------------------------------------===//
// Sums
//===----------------------------------------------------------------------===//

/// The sum that `part` is a multiple of, if any. Then `part` gets the coefficient of that sum.
const Term *Matcher::findSum(TermReader &reader, Part &part,
                             SmallVectorImpl<const Term *> &passed) {
  const Term *term = &reader.open(*part.edge);
  Number weight = part.weight;
  for (size_t step = 0; term->isMultiple() && step < maxChain; ++step) {
    passed.push_back(term);
    weight = weight * term->number;
    term = &reader.open(term->operands[0]);
  }
  passed.push_back(term);
  if (term->kind != Term::Kind::Sum)
    return nullptr;
  part.weight = weight;
  return term;
}

void Matcher::listSummands(Part summand, Parts &summands) {
  Part inner = summand;
  SmallVector<const Term *> passed;
  const Term *sum = isLeaf(*summand.edge) ? nullptr : findSum(own, inner, passed);
  if (!sum || isInGraph(sum->access.value) || --stepsLeft < 0)
    return summands.push_back(summand);
  for (const Part &part : withOperands({}, *sum, inner.weight))
    listSummands(part, summands);
}

/// `common` is what one sum has been found to be a multiple of the other by.
bool Matcher::matchSummands(const Parts &wanted, Parts found, std::optional<Scales> common,
                            NextScaled next) {
  auto done = [&] { return next(common.value_or(Scales())); };
  if (found.empty()) {
    // An epsilon may be 0.
    if (wanted.size() == 1 && isNumber(wanted[0]) && isUnknown(wanted[0].edge->term->number))
      return agree({wanted[0].edge->term->number, {0}}, done);
    return wanted.empty() && done();
  }
  if (--stepsLeft < 0 || found.size() > wanted.size())
    return false;
  Part summand = found.pop_back_val();
  for (size_t place = 0; place < wanted.size(); ++place) {
    auto rest = [&](Scales scales) {
      scales = {scales.wanted * wanted[place].weight, scales.found * summand.weight};
      if (!pattern && !common && scales.wanted.isScale() && scales.found.isScale())
        return matchSummands(without(wanted, place), found, scales, next);
      Scales first = common.value_or(Scales());
      return agree({scales.wanted * first.found, scales.found * first.wanted},
                   [&] { return matchSummands(without(wanted, place), found, first, next); });
    };
    if (matchScaled(*wanted[place].edge, *summand.edge, false, rest))
      return true;
  }
  llvm::scope_exit undo([&, size = covered.size()] { covered.truncate(size); });
  const Term *sum = findSum(graph, summand, covered);
  return sum && matchSummands(wanted, withOperands(found, *sum, summand.weight), common, next);
}

//===----------------------------------------------------------------------===//
// Other terms
//===----------------------------------------------------------------------===//

/// `wanted` is no product.
bool Matcher::matchTerm(const Edge &wanted, const Edge &found, bool isGreedy, NextScaled next) {
  auto unscaled = [&] { return next({}); };
  if (isLeaf(wanted))
    return pattern ? bind(wanted, &found, unscaled) : isSameElement(wanted, found) && unscaled();
  const Term &mine = own.open(wanted), &other = graph.open(found);
  if (mine.kind == Term::Kind::Sum) {
    Parts summands;
    listSummands({&wanted}, summands);
    bool hasUnknown = llvm::any_of(summands, [&](const Part &part) {
      return isNumber(part) && isUnknown(part.edge->term->number);
    });
    if (other.kind != Term::Kind::Sum)
      return hasUnknown && matchSummands(summands, {{&found}}, std::nullopt, next);
    return withPushed(covered, &other, [&] {
      return matchSummands(summands, withOperands({}, other, {}), std::nullopt, next);
    });
  }
  if (mine.kind != other.kind)
    return false;
  DigitTable &digits = graph.getDigits();
  auto withRoles = [&](Next inner) {
    return withPushed(covered, &other, [&] {
      return withPushed(result.pattern.binders, &mine,
                        [&] { return withPushed(result.graph.binders, &other, inner); });
    });
  };
  switch (mine.kind) {
  case Term::Kind::Number:
    return matchEqual(wanted, found, unscaled);
  case Term::Kind::Size: {
    auto sizeOf = [&](const Term &term) {
      return graph.getKnowledge().sizes.getSize(term.getOp()->getOperand(0));
    };
    return (pattern || sizeOf(mine) == sizeOf(other)) && unscaled();
  }
  case Term::Kind::Position:
    return (pattern || digits.getPosition(mine.digits) == digits.getPosition(other.digits)) &&
           unscaled();
  case Term::Kind::Function:
    return matchFunction(mine, other, unscaled);
  case Term::Kind::Choice:
    return (pattern || digits.resolve(mine.digits) == digits.resolve(other.digits)) &&
           withRoles([&] {
             return matchOperands(llvm::to_vector(llvm::make_pointer_range(mine.operands)),
                                  other.operands, unscaled);
           });
  case Term::Kind::Reduction: {
    const Edge *body = pattern ? &mine.operands[0] : own.readOver(mine, other.digits);
    return body && mine.combiner == other.combiner && withRoles([&] {
             return mine.combiner == Combiner::Sum
                        ? matchScaled(*body, other.operands[0], isGreedy, next)
                        : matchEqual(*body, other.operands[0], unscaled);
           });
  }
  default:
    return false;
  }
}

/// The predicate that holds of the same operands in the other order.
Comparison mirror(Comparison predicate) {
  using enum Comparison;
  return std::array{Eq, Ne, Gt, Ge, Lt, Le}[static_cast<size_t>(predicate)];
}

bool Matcher::matchFunction(const Term &wanted, const Term &found, Next next) {
  std::pair<const Term *, const Term *> pair{&wanted, &found};
  if (llvm::is_contained(matched, pair))
    return next();
  Operation *op = wanted.getOp(), *other = found.getOp();
  if (op->getName() != other->getName())
    return false;
  // An example has one type, but the op may have any. Floats differ only by rounding.
  Type element = getElementTypeOrSelf(op->getResult(0));
  Type otherElement = getElementTypeOrSelf(other->getResult(0));
  if (!pattern && element != otherElement &&
      !(element.isFloat() && otherElement.isFloat() && !otherElement.isF64()))
    return false;

  bool inOrder = true, swapped = op->hasTrait<trait::Commutative>();
  if (auto compare = dyn_cast<CompareOp>(op)) {
    Comparison predicate = llvm::cast<CompareOp>(other).getPredicate();
    inOrder = compare.getPredicate() == predicate;
    swapped = compare.getPredicate() == mirror(predicate);
  }
  auto operands = llvm::to_vector(llvm::make_pointer_range(wanted.operands));
  auto done = [&] { return withPushed(matched, pair, next); };
  return withPushed(covered, &found, [&] {
    return (inOrder && matchOperands(operands, found.operands, done)) ||
           (swapped && matchOperands({operands[1], operands[0]}, found.operands, done));
  });
}

bool Matcher::matchOperands(ArrayRef<const Edge *> wanted, ArrayRef<Edge> found, Next next) {
  if (wanted.empty() || wanted.size() != found.size())
    return wanted.size() == found.size() && next();
  return matchEqual(*wanted.front(), found.front(),
                    [&] { return matchOperands(wanted.drop_front(), found.drop_front(), next); });
}

/// Along each axis, where the slices that `edge` reads through begin.
SmallVector<Extent> listOffsets(TermReader &reader, const Edge &edge) {
  DigitTable &digits = reader.getDigits();
  auto isFree = [&](Digit digit) { return !digits.getValue(digit); };
  return llvm::map_to_vector(digits.resolve(edge.term->access.index), [&](DigitsRef axis) {
    return digits.getPosition(axis, llvm::filter_to_vector(axis, isFree));
  });
}

bool Matcher::bind(const Edge &wanted, const Edge *found, Next next) {
  // What an operand is: a number, or else a tensor of the graph.
  auto identify = [](const Edge *edge) -> std::pair<Value, double> {
    if (!edge || edge->term->kind == Term::Kind::Number)
      return {nullptr, edge ? edge->term->number.value : 1};
    return {edge->term->access.value, 0};
  };
  unsigned operand = Pattern::getOperandNumber(wanted);
  SmallVector<const Edge *> &earlier = result.graph.operands[operand];
  Value tensor = identify(found).first;
  bool isTensor = found && found->term->kind != Term::Kind::Number;
  if (isTensor ? !tensor || !isInGraph(tensor) : !pattern->mayBroadcast(operand))
    return false;
  if (!earlier.empty() && identify(earlier.front()) != identify(found))
    return false;
  // Two slices of one tensor, such as the query and the key of a fused projection, are two
  // operands.
  if (isTensor && !earlier.empty() &&
      listOffsets(own, *result.pattern.operands[operand].front()) == listOffsets(own, wanted) &&
      listOffsets(graph, *earlier.front()) != listOffsets(graph, *found))
    return false;
  return withPushed(result.pattern.operands[operand], &wanted,
                    [&] { return withPushed(earlier, found, next); });
}

/// The op may read one copy of what the graph has several of, as with a rotary embedding's tables.
bool Matcher::isSameElement(const Edge &wanted, const Edge &found) {
  const Access &mine = wanted.term->access, &other = found.term->access;
  if (wanted.term == found.term || mine.value != other.value)
    return wanted.term == found.term;
  DigitTable &digits = graph.getDigits();
  Digits read = digits.resolve(flatten(mine.index));
  Digits idle = llvm::filter_to_vector<4>(digits.resolve(flatten(other.index)), [&](Digit digit) {
    return !llvm::is_contained(read, digit) && !digits.getValue(digit) &&
           !graph.dependsOn(found, digit);
  });
  return llvm::equal(mine.index, other.index, [&](DigitsRef lhs, DigitsRef rhs) {
    return digits.getPosition(lhs) == digits.getPosition(rhs, idle);
  });
}

} // namespace

void guess(Pattern &pattern, TermReader &reader, const Edge &root,
           function_ref<bool(const Guess &)> accept) {
  Matcher matcher(&pattern, reader);
  matcher.matchEqual(pattern.root, root, [&] { return accept(matcher.result); });
}

std::optional<SmallVector<const Term *>> prove(TermReader &reader, const Edge &formula,
                                               const Edge &root) {
  Matcher matcher(nullptr, reader);
  std::optional<SmallVector<const Term *>> covered;
  matcher.matchEqual(formula, root, [&] {
    covered = matcher.covered;
    return true;
  });
  return covered;
}

} // namespace gk::recognition
