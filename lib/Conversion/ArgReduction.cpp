// Each producer spells an argmax in its own way. A body that only compares and selects can meet
// just six cases, so it is tried on each, and judged by what it does.

#include "ArgReduction.h"

#include "FromArith.h"

#include "Expand/Expanders/Formulas.h"
#include "gk/Dialect/ReductionOps.h"

#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/IR/Matchers.h"

#include <cmath>

using namespace mlir;
using namespace gk;

/// Whether `x` is computed from loop indices alone.
static bool isCounted(Value x) {
  auto producer = x.getDefiningOp<linalg::GenericOp>();
  while (producer && producer.getNumDpsInputs() == 1)
    producer = producer.getInputs()[0].getDefiningOp<linalg::GenericOp>();
  return producer && producer.getInputs().empty();
}

void gk::inlinePlaces(linalg::GenericOp op) {
  while (op.getNumResults() == 2 && op.getNumReductionLoops() == 1 && op.getNumDpsInputs() == 2) {
    OpOperand *places = op.getDpsInputOperand(1);
    if (!isCounted(places->get()) || !linalg::areElementwiseOpsFusable(places))
      return;
    IRRewriter rewriter(op);
    FailureOr<linalg::ElementwiseOpFusionResult> fusion =
        linalg::fuseElementwiseOps(rewriter, places);
    if (failed(fusion))
      return;
    rewriter.replaceOp(op, fusion->fusedOp->getResults().take_back(2));
    op = cast<linalg::GenericOp>(fusion->fusedOp);
  }
}

namespace {

/// What a body carries from turn to turn, what it meets in a turn, and what it makes of the two.
struct Carried {
  Value old, met, next;
};

/// The body's view of one turn. Numbers stand for any that are ordered as they are.
class Turn {
public:
  struct Outcome {
    bool takesPlace;
    double best;
  };

  Turn(Carried best, Carried place) : best(best), place(place) {}

  std::optional<Outcome> run(double met, double old) {
    known = {{best.met, {Element, met}},
             {best.old, {Element, old}},
             {place.met, {Place, 1}},
             {place.old, {Place, 0}}};
    for (Operation &step : best.next.getParentBlock()->without_terminator())
      if (std::optional<Number> number = evaluate(&step))
        known.try_emplace(step.getResult(0), *number);
    std::optional<Number> kept = lookUp(best.next), at = lookUp(place.next);
    if (!kept || !at || kept->role != Element || at->role != Place || at->value < 0)
      return std::nullopt;
    return Outcome{at->value == 1, kept->value};
  }

  /// How integer elements have been ordered.
  bool sawSigned = false, sawUnsigned = false;
  /// Whether the body compares a place with a negative number, to tell its first turn.
  bool sawNowhere = false;

private:
  enum Role : uint8_t { Element, Place, Truth };
  struct Number {
    Role role;
    double value;
  };

  std::optional<Number> lookUp(Value x) {
    if (APInt bits; matchPattern(x, m_ConstantInt(&bits)) && bits.getBitWidth() == 1)
      return Number{Truth, static_cast<double>(bits.getZExtValue())};
    if (APInt bits; matchPattern(x, m_ConstantInt(&bits)) && bits.isNegative()) {
      sawNowhere = true;
      return Number{Place, -1};
    }
    auto found = known.find(x);
    return found == known.end() ? std::nullopt : std::optional(found->second);
  }

  std::optional<Number> evaluate(Operation *op) {
    SmallVector<Number, 3> x;
    for (Value operand : op->getOperands())
      if (std::optional<Number> number = lookUp(operand))
        x.push_back(*number);
    if (x.size() < 2 || x.size() != op->getNumOperands() || x.back().role != x.end()[-2].role)
      return std::nullopt;
    if (isa<arith::SelectOp>(op))
      return x[0].role == Truth ? std::optional(x[x[0].value != 0 ? 1 : 2]) : std::nullopt;
    Role role = x[0].role;
    double a = x[0].value, b = x[1].value;
    auto truth = [](bool holds) { return Number{Truth, holds ? 1.0 : 0.0}; };
    if (role == Truth && isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp>(op))
      return truth(isa<arith::XOrIOp>(op) ? a != b : a + b > (isa<arith::AndIOp>(op) ? 1 : 0));
    if (role == Truth)
      return std::nullopt;
    if (auto test = dyn_cast<arith::CmpFOp>(op))
      return truth(arith::applyCmpPredicate(test.getPredicate(), APFloat(a), APFloat(b)));
    if (auto test = dyn_cast<arith::CmpIOp>(op)) {
      auto toBits = [](double n) { return APInt(2, static_cast<int64_t>(n), /*isSigned=*/true); };
      if (role == Element && test.getPredicate() > arith::CmpIPredicate::ne)
        (test.getPredicate() >= arith::CmpIPredicate::ult ? sawUnsigned : sawSigned) = true;
      return truth(arith::applyCmpPredicate(test.getPredicate(), toBits(a), toBits(b)));
    }
    sawSigned |= role == Element && isa<arith::MaxSIOp, arith::MinSIOp>(op);
    sawUnsigned |= role == Element && isa<arith::MaxUIOp, arith::MinUIOp>(op);
    if (isa<arith::MaximumFOp, arith::MinimumFOp>(op) && std::isunordered(a, b))
      return Number{role, NAN};
    if (isa<arith::MaximumFOp, arith::MaxNumFOp, arith::MaxSIOp, arith::MaxUIOp>(op))
      return Number{role, std::fmax(a, b)};
    if (isa<arith::MinimumFOp, arith::MinNumFOp, arith::MinSIOp, arith::MinUIOp>(op))
      return Number{role, std::fmin(a, b)};
    return std::nullopt;
  }

  Carried best, place;
  DenseMap<Value, Number> known;
};

/// A NaN beats every number, as in StableHLO and TOSA; or is passed over; or ends the search, as in
/// torch-mlir.
enum class NanRule : uint8_t { Wins, IsSkipped, Stops };

struct ArgSearch {
  Combiner combiner;
  bool last;
  NanRule nanRule = NanRule::Wins;
  bool isUnsigned = false, hasSpecialFirstTurn = false;
};

} // namespace

static std::optional<Carried> matchCarried(linalg::LinalgOp op, int64_t result) {
  Value old = op.getRegionOutputArgs()[result];
  Operation *choice = op.getBlock()->getTerminator()->getOperand(result).getDefiningOp();
  if (!choice || choice->getBlock() != op.getBlock() || choice->getNumOperands() < 2)
    return std::nullopt;
  ValueRange options = choice->getOperands().take_back(2);
  if (!llvm::is_contained(options, old))
    return std::nullopt;
  return Carried{old, options[options[0] == old ? 1 : 0], choice->getResult(0)};
}

/// Whether `x` numbers the turns of the `reduced` loops, from 0.
static bool countsTurns(Value x, const IndexSpace &loops, ArrayRef<int64_t> reduced,
                        Scalars &scalars) {
  constexpr unsigned narrowestCounter = 32;
  auto conversion = x.getDefiningOp<arith::IndexCastOp>();
  if (!conversion || x.getType().isIndex() ||
      x.getType().getIntOrFloatBitWidth() < narrowestCounter)
    return false;
  std::optional<Subscript> number = scalars.follow(conversion.getIn());
  if (!number || number->computed || number->offset.getStatic() != 0 ||
      number->terms.size() != reduced.size())
    return false;
  for (auto [inner, loop] : llvm::enumerate(reduced)) {
    Size turns = product(loops.getExtents(reduced.drop_front(inner + 1)));
    if (!llvm::is_contained(number->terms, Subscript::Term{loop, turns.getStatic()}))
      return false;
  }
  return true;
}

static std::optional<ArgSearch> classify(Carried best, Carried place) {
  Turn turn(best, place);
  std::optional<Turn::Outcome> above = turn.run(1, 0), below = turn.run(0, 1), tie = turn.run(1, 1);
  if (!above || !below || !tie || above->takesPlace == below->takesPlace ||
      above->best != (above->takesPlace ? 1 : 0) || below->best != above->best ||
      (turn.sawSigned && turn.sawUnsigned))
    return std::nullopt;
  ArgSearch search{.combiner = above->takesPlace ? Combiner::Max : Combiner::Min,
                   .last = tie->takesPlace,
                   .isUnsigned = turn.sawUnsigned,
                   .hasSpecialFirstTurn = turn.sawNowhere};
  if (!best.old.getType().isFloat())
    return search;

  Turn::Outcome meets = *turn.run(NAN, 0), holds = *turn.run(0, NAN), both = *turn.run(NAN, NAN);
  bool sticks = std::isnan(meets.best) && std::isnan(holds.best) && !holds.takesPlace;
  if (meets.takesPlace)
    return sticks && both.takesPlace == search.last ? std::optional(search) : std::nullopt;
  if (both.takesPlace || (std::isnan(meets.best) && !sticks) ||
      holds.takesPlace == std::isnan(holds.best))
    return std::nullopt;
  search.nanRule = sticks ? NanRule::Stops : NanRule::IsSkipped;
  return search;
}

/// The best element of `x` along `axis`, which is NaN if no element counts.
static Extremum findBest(const ArgSearch &search, Tensor x, int64_t axis, Type counter) {
  auto find = [&](Combiner combiner, Tensor among, bool last) {
    auto found = createComposite<ArgReduceOp>(x.getBuilder(), {counter, among.getElementType()},
                                              combiner, among.getValue(), axis,
                                              /*keep_dims=*/true, last);
    return Extremum{found[0], found[1]};
  };
  if (search.nanRule == NanRule::Wins)
    return find(search.combiner, x, search.last);
  Tensor counts = equal(x, x);
  if (search.nanRule == NanRule::Stops) {
    Extremum firstNan = find(Combiner::Min, counts, /*last=*/false);
    counts = (indexAlong(x, axis, counter) < firstNan.index) | firstNan.value;
  }
  double worst = search.combiner == Combiner::Max ? -infinity : infinity;
  Tensor value = reduce(search.combiner, select(counts, x, worst), Axes::only(axis));
  Extremum hit = find(Combiner::Max, counts & equal(x, value), search.last);
  return {hit.index, select(hit.value, value, static_cast<double>(NAN))};
}

/// What the body makes of `old` on meeting `met`. A part that gk cannot compute is null.
static Extremum takeTurn(Carried best, Carried place, Extremum old, Extremum met) {
  Scalars turn(met.value.getBuilder());
  turn.bind(best.old, old.value);
  turn.bind(place.old, old.index);
  turn.bind(best.met, met.value);
  turn.bind(place.met, met.index);
  return {turn.lift(place.next), turn.lift(best.next)};
}

SmallVector<Tensor> gk::matchArgReduction(linalg::LinalgOp op, const IndexSpace &loops,
                                          ArrayRef<int64_t> reduced, Scalars &scalars,
                                          ArrayRef<Tensor> starts) {
  std::optional<Carried> best = matchCarried(op, 0), place = matchCarried(op, 1);
  int64_t axis = reduced.front(), end = reduced.back() + 1;
  if (!best || !place || end - axis != std::ssize(reduced))
    return {};
  bool isPlaceFirst = !countsTurns(place->met, loops, reduced, scalars);
  if (isPlaceFirst)
    std::swap(best, place);
  Tensor x = scalars.lift(best->met);
  std::optional<ArgSearch> search;
  if (x && countsTurns(place->met, loops, reduced, scalars))
    search = classify(*best, *place);
  if (!search)
    return {};

  // The first reduced axis takes all the turns.
  Sizes sizes = loops.getExtents();
  Size turns = product(loops.getExtents(reduced));
  std::fill(sizes.begin() + axis, sizes.begin() + end, 1);
  sizes[axis] = turns;
  x = reshape(broadcastTo(x, loops.getExtents()), sizes);
  Type counter = place->met.getType();
  Extremum found = findBest(*search, search->isUnsigned ? asUnsigned(x) : x, axis, counter);
  found.value = cast(found.value, x.getElementType());
  Extremum start{starts[isPlaceFirst ? 0 : 1], starts[isPlaceFirst ? 1 : 0]};
  if (search->hasSpecialFirstTurn) {
    if (turns.getStatic() <= 0)
      return {};
    Tensor zero = x.getBuilder().scalar(0, counter);
    start = takeTurn(*best, *place, start, {zero, sliceAxis(x, axis, 0, 1)});
  }
  if (!start.index || !start.value)
    return {};
  if (search->nanRule != NanRule::Wins || search->isUnsigned ||
      !isIdentity(search->combiner, start.value) || !isIdentity(Combiner::Sum, start.index)) {
    found = takeTurn(*best, *place, start, found);
    if (!found.index || !found.value)
      return {};
    if (turns.getStatic() <= 0) {
      Tensor isEmpty = equal(loops.evaluate({turns}), 0);
      found = {select(isEmpty, start.index, found.index),
               select(isEmpty, start.value, found.value)};
    }
  }
  if (search->nanRule == NanRule::Stops)
    found.value = {};
  return {isPlaceFirst ? found.index : found.value, isPlaceFirst ? found.value : found.index};
}
