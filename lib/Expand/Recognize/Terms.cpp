// Follows an index back through views, and gives each op its place in a formula.

#include "Terms.h"

#include "Expand/Tidy.h"
#include "gk/Dialect/ShapeOps.h"

using namespace mlir;

namespace gk::recognition {

bool isRoundingCast(Operation *op) {
  if (!isa<CastOp>(op))
    return false;
  Type from = getElementTypeOrSelf(op->getOperand(0)), to = getElementTypeOrSelf(op->getResult(0));
  return from.isFloat() && to.isFloat() &&
         std::min(from.getIntOrFloatBitWidth(), to.getIntOrFloatBitWidth()) == 16;
}

/// Work must not move into a loop, nor across a mark.
Operation *TermReader::findProducer(Value value) const {
  Operation *op = value.getDefiningOp();
  bool isElsewhere = isInGraph(value) && value.getParentBlock() != knowledge.block;
  return !op || isElsewhere || isMarked(op) ? nullptr : op;
}

bool TermReader::hasSize(const Access &access, int64_t axis) {
  return digits.getSize(access.index[axis]) == knowledge.sizes.getSize(access.value, axis);
}

//===----------------------------------------------------------------------===//
// Views
//===----------------------------------------------------------------------===//

bool TermReader::keepsAxis(SliceOp op, int64_t axis) {
  return op.getSteps()[axis] == 1 &&
         knowledge.sizes.getSize(op.getInput(), axis) == knowledge.sizes.getSize(op, axis);
}

// A slice takes one of several equal blocks, and in it one element of each `step`.
std::optional<Access> TermReader::stepThroughSlice(SliceOp op, const Access &access) {
  Access source{op.getInput(), access.index};
  for (auto [axis, position] : llvm::enumerate(source.index)) {
    if (keepsAxis(op, axis))
      continue;
    int64_t whole = shapeOf(op.getInput())[axis], count = shapeOf(op)[axis];
    int64_t start = op.getStarts()[axis], step = count == 1 ? 1 : op.getSteps()[axis];
    if (whole <= 0 || count <= 0 || start < 0 || step <= 0 || step > whole / count ||
        !hasSize(access, axis))
      return std::nullopt;
    int64_t block = count * step;
    if (whole % block != 0 || start % block >= step)
      return std::nullopt;
    Digits outer = digits.add(whole / block, start / block);
    position = flatten({outer, position, digits.add(step, start % block)});
  }
  return source;
}

std::optional<Access> TermReader::stepBack(const Access &access) {
  Operation *op = findProducer(access.value);
  if (!op)
    return std::nullopt;
  if (auto slice = dyn_cast<SliceOp>(op))
    return stepThroughSlice(slice, access);
  bool isBroadcast = isa<BroadcastToOp, ExpandOp, ExpandAsOp>(op);
  bool isReshape = op->hasTrait<trait::Reshaping>();
  if (!isBroadcast && !isReshape && !isa<TransposeOp, TileOp>(op) && !isRoundingCast(op))
    return std::nullopt;

  Access source{op->getOperand(0), access.index};
  ShapeRef shape = shapeOf(source.value);
  if (auto transpose = dyn_cast<TransposeOp>(op)) {
    for (auto [axis, position] : llvm::zip_equal(transpose.getPermutation(), access.index))
      source.index[axis] = position;
  } else if (isBroadcast) {
    source.index = Index(ArrayRef(access.index).take_back(shape.size()));
    for (auto [axis, position] : llvm::enumerate(source.index))
      if (knowledge.sizes.getSize(source.value, axis) == 1)
        position.clear();
  } else if (isReshape) {
    auto axes = llvm::seq<int64_t>(std::ssize(access.index));
    std::optional<Index> index;
    if (llvm::all_of(axes, [&](int64_t axis) { return hasSize(access, axis); }))
      index = digits.regroup(flatten(access.index), knowledge.sizes.getShape(source.value));
    if (!index)
      return std::nullopt;
    source.index = std::move(*index);
  } else if (auto tile = dyn_cast<TileOp>(op)) {
    for (auto [axis, repeats] : llvm::enumerate(tile.getRepeats())) {
      std::optional<Index> parts;
      if (ShapedType::isStatic(repeats))
        parts = digits.regroup(access.index[axis],
                               {repeats, knowledge.sizes.getSize(source.value, axis)});
      if (!parts)
        return std::nullopt;
      source.index[axis] = parts->back();
    }
  }
  return source;
}

//===----------------------------------------------------------------------===//
// Terms
//===----------------------------------------------------------------------===//

Edge TermReader::readAny(Value tensor) {
  auto any = [&](const Extent &size) { return digits.add(size); };
  return read({tensor, llvm::map_to_vector<4>(knowledge.sizes.getShape(tensor), any)});
}

Edge TermReader::read(Access access, double weight) {
  Edge edge{access, nullptr, weight};
  std::optional<Number> number = knowledge.constants.findNumber(access.value);
  // Each op after a long chain of views would walk all of it.
  constexpr int maxViews = 32;
  for (int step = 0; !number && step < maxViews; ++step) {
    std::optional<Access> source = stepBack(access);
    if (!source)
      break;
    access = std::move(*source);
  }
  access.index = digits.resolve(access.index);
  SmallVector<Term *, 2> &known = termsOf[access.value];
  auto *same = llvm::find_if(
      known, [&](Term *term) { return number || digits.isSame(term->access.index, access.index); });
  if (same != known.end()) {
    edge.term = *same;
    return edge;
  }
  edge.term = &terms.emplace_back(Term{std::move(access)});
  known.push_back(edge.term);
  if (number) {
    edge.term->isRead = true;
    edge.term->kind = Term::Kind::Number;
    edge.term->number = *number;
  }
  return edge;
}

Term &TermReader::open(const Edge &edge) {
  Term &term = *edge.term;
  if (std::exchange(term.isRead, true))
    return term;
  auto &[value, index] = term.access;
  Operation *op = findProducer(value);
  if (!op || isa<ComplexType>(getElementTypeOrSelf(value)))
    return term;
  if (Value synonym = knowledge.synonyms.lookup(value))
    term.synonym = read({synonym, index});

  if (Value unfolded = knowledge.unfolder.unfold(value)) {
    term.kind = Term::Kind::Product;
    term.operands = {read({unfolded, index})};
  } else if (op->hasTrait<Elementwise>()) {
    readElementwise(term, op);
  } else if (isa<ReduceOp, MatMulOp>(op)) {
    readReduction(term, op);
  } else if (auto concat = dyn_cast<ConcatOp>(op)) {
    readConcat(term, concat);
  } else if (auto slice = dyn_cast<SliceOp>(op)) {
    readSlice(term, slice);
  } else if (auto gather = dyn_cast<GatherOp>(op)) {
    readGather(term, gather);
  } else if (auto iota = dyn_cast<IotaOp>(op); iota && hasSize(term.access, iota.getAxis())) {
    term.kind = Term::Kind::Position;
    term.digits = index[iota.getAxis()];
  } else if (isa<FromSizeOp>(op)) {
    term.kind = Term::Kind::Size;
  }
  return term;
}

/// The exponents of the factors that make a power.
static SmallVector<double> splitPower(double power) {
  if (std::abs(power) == 0.5)
    return {power};
  if (power != std::trunc(power) || std::abs(power) > 4)
    return {};
  return SmallVector<double>(static_cast<size_t>(std::abs(power)), power < 0 ? -1 : 1);
}

void TermReader::readElementwise(Term &term, Operation *op) {
  auto become = [&](Term::Kind kind, ArrayRef<double> weights) {
    term.kind = kind;
    for (auto [operand, weight] : llvm::zip(op->getOperands(), weights))
      term.operands.push_back(read({operand, term.access.index}, weight));
  };
  auto keepOnly = [&](unsigned operand, ArrayRef<double> weights = 1.0) {
    term.kind = Term::Kind::Product;
    for (double weight : weights)
      term.operands.push_back(read({op->getOperand(operand), term.access.index}, weight));
  };
  auto numberAt = [&](unsigned operand) {
    std::optional<Number> number = knowledge.constants.findNumber(op->getOperand(operand));
    return number ? number->value : std::nan("");
  };

  if (isa<SelectOp>(op) && !std::isnan(numberAt(0)))
    return keepOnly(numberAt(0) != 0 ? 1 : 2);
  // Integers wrap and truncate, so their arithmetic does not rearrange.
  if (!getElementTypeOrSelf(op->getResult(0)).isFloat())
    return become(Term::Kind::Function, {1, 1, 1});
  if (isa<AddOp, SubOp, MaxOp, MinOp>(op)) {
    double neutral = isa<MaxOp>(op) ? -HUGE_VAL : isa<MinOp>(op) ? HUGE_VAL : 0;
    if (numberAt(1) == neutral)
      return keepOnly(0);
    if (numberAt(0) == neutral) {
      term.number.value = isa<SubOp>(op) ? -1 : 1;
      return keepOnly(1);
    }
  }
  if (isa<AddOp, SubOp>(op))
    return become(Term::Kind::Sum, {1, isa<SubOp>(op) ? -1.0 : 1.0});
  if (isa<MulOp, DivOp>(op))
    return become(Term::Kind::Product, {1, isa<DivOp>(op) ? -1.0 : 1.0});
  if (isa<NegOp>(op)) {
    term.number.value = -1;
    return keepOnly(0);
  }
  if (isa<SqrtOp, RsqrtOp>(op))
    return keepOnly(0, isa<SqrtOp>(op) ? 0.5 : -0.5);
  if (isa<PowOp>(op) && !splitPower(numberAt(1)).empty())
    return keepOnly(0, splitPower(numberAt(1)));
  become(Term::Kind::Function, {1, 1, 1});
}

void TermReader::readReduction(Term &term, Operation *op) {
  Value input = op->getOperand(0);
  auto reduce = dyn_cast<ReduceOp>(op);
  int64_t last = tensorType(input).getRank() - 1;
  for (int64_t axis : reduce ? reduce.getAxes() : ShapeRef(last))
    term.digits.append(digits.add(knowledge.sizes.getSize(input, axis)));
  const Edge *body = readOver(term, term.digits);
  if (!body || !getElementTypeOrSelf(input).isFloat())
    return;
  term.kind = Term::Kind::Reduction;
  term.combiner = reduce ? reduce.getCombiner() : Combiner::Sum;
  term.operands = {*body};
}

const Edge *TermReader::readOver(const Term &reduction, DigitsRef over) {
  Operation *op = reduction.getOp();
  Access input{op->getOperand(0), reduction.access.index};
  auto reduce = dyn_cast<ReduceOp>(op);
  int64_t last = std::ssize(input.index) - 1;
  ShapeRef axes = reduce ? reduce.getAxes() : ShapeRef(last);
  auto sizeOf = [&](int64_t axis) { return knowledge.sizes.getSize(input.value, axis); };
  std::optional<Index> parts = digits.regroup(over, llvm::map_to_vector(axes, sizeOf));
  if (!parts)
    return nullptr;
  for (auto [axis, part] : llvm::zip_equal(axes, *parts))
    input.index[axis] = part;
  if (reduce)
    return &bodies.emplace_back(read(input));

  Access other{op->getOperand(1), reduction.access.index};
  other.index[last - 1] = parts->front();
  Term product{.isRead = true, .kind = Term::Kind::Product, .operands = {read(input), read(other)}};
  return &bodies.emplace_back(Edge{.term = &terms.emplace_back(std::move(product))});
}

void TermReader::readChoice(Term &term, DigitsRef position, ArrayRef<Access> parts) {
  Digits picker = digits.resolve(position);
  if (Extent picked = digits.getPosition(picker); picked.isStatic()) {
    parts = parts[picked.getConstant()];
    term.kind = Term::Kind::Product;
  } else if (picker.size() == 1) {
    term.kind = Term::Kind::Choice;
    term.digits = picker;
  } else {
    return;
  }
  for (const Access &part : parts)
    term.operands.push_back(read(part));
}

void TermReader::readConcat(Term &term, ConcatOp op) {
  constexpr unsigned maxParts = 8;
  int64_t axis = op.getAxis(), count = op->getNumOperands();
  auto sizeOf = [&](Value part) { return knowledge.sizes.getSize(part, axis); };
  if (count > maxParts || !llvm::all_equal(llvm::map_to_vector(op->getOperands(), sizeOf)))
    return;
  std::optional<Index> split =
      digits.regroup(term.access.index[axis], {count, sizeOf(op->getOperand(0))});
  if (!split)
    return;
  Index index = term.access.index;
  index[axis] = split->back();
  auto within = [&](Value part) { return Access{part, index}; };
  readChoice(term, split->front(), llvm::map_to_vector(op->getOperands(), within));
}

/// A slice that is no mere view of digits swaps a pair, or else reads from other places.
void TermReader::readSlice(Term &term, SliceOp op) {
  auto cut = llvm::filter_to_vector(llvm::seq(op.getType().getRank()),
                                    [&](int64_t axis) { return !keepsAxis(op, axis); });
  Access source{op.getInput(), term.access.index};
  if (cut.size() == 1 && shapeOf(op)[cut[0]] == 2 && shapeOf(source.value)[cut[0]] == 2 &&
      hasSize(term.access, cut[0])) {
    std::array pair{source, source};
    pair[0].index[cut[0]] = digits.add(2, 1);
    pair[1].index[cut[0]] = digits.add(2, 0);
    return readChoice(term, term.access.index[cut[0]], pair);
  }
  term.kind = Term::Kind::Lookup;
  for (int64_t axis : cut) {
    term.digits.append(source.index[axis]);
    source.index[axis] = digits.add(knowledge.sizes.getSize(source.value, axis));
  }
  term.operands = {read(source)};
}

void TermReader::readGather(Term &term, GatherOp op) {
  Access table{op.getInput(), term.access.index};
  auto *first = table.index.begin() + op.getAxis();
  auto *last = first + op.getIndices().getType().getRank();
  term.kind = Term::Kind::Lookup;
  term.digits = flatten(Index(first, last));
  table.index.insert(table.index.erase(first, last),
                     digits.add(knowledge.sizes.getSize(table.value, op.getAxis())));
  term.operands = {read(table)};
}

bool TermReader::dependsOn(const Edge &edge, Digit digit, int depth) {
  constexpr int maxDepth = 10;
  Term &term = open(edge);
  Digits all = digits.resolve(flatten(term.access.index));
  auto *place = llvm::find(all, digit);
  if (term.kind == Term::Kind::Number || (term.access.value && place == all.end()))
    return false;
  if (term.kind == Term::Kind::Opaque) {
    Extent run = digits.getSize({std::next(place), all.end()}), count = digits.getSize(digit);
    RankedTensorType type = tensorType(term.access.value);
    return !type.hasStaticShape() || digits.getSize(all) != type.getNumElements() ||
           !knowledge.constants.repeats(term.access.value, run.getConstant(), count.getConstant());
  }
  auto isFirst = [&](const Edge &part) { return part.term == term.operands.front().term; };
  bool picksAlike = term.kind == Term::Kind::Choice && llvm::all_of(term.operands, isFirst);
  if (depth == maxDepth || (!picksAlike && llvm::is_contained(digits.resolve(term.digits), digit)))
    return true;
  return llvm::any_of(term.operands,
                      [&](const Edge &operand) { return dependsOn(operand, digit, depth + 1); });
}

} // namespace gk::recognition
