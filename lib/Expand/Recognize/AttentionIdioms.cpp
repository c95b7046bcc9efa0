// A model's masks and guards are not quite those of gk.attention, which gives 0 for a query that
// sees no key. So each spelling comes with the few ops that make up the difference.

#include "AttentionIdioms.h"

#include "Expand/Expanders/Formulas.h"
#include "Masks.h"
#include "gk/Dialect/ActivationOps.h"
#include "gk/Dialect/ArithmeticOps.h"
#include "gk/Dialect/LayerOps.h"

#include "llvm/Support/FormatVariadic.h"

namespace gk::recognition {

using mlir::Operation;
using mlir::Value;

namespace {

/// The operands are a query, a key, a value, and masks that apply in turn. One of floats is added
/// to the scores. One of i1 puts `fill` where it is false, or if it is `inverted` where it is true.
struct SpeltAttention {
  SpeltAttention(Operation *op, Emitter &emit, Knowledge &knowledge)
      : query(emit.tensor(op->getOperand(0))), key(emit.tensor(op->getOperand(1))),
        value(emit.tensor(op->getOperand(2))), masks(op->getOperands().drop_front(3)) {
    isGrouped =
        knowledge.sizes.getSize(query.getValue(), 1) != knowledge.sizes.getSize(key.getValue(), 1);
    mlir::DictionaryAttr settings = getSettings(op);
    scale = settings.getAs<mlir::FloatAttr>("scale").getValueAsDouble();
    if (auto number = settings.getAs<mlir::FloatAttr>("fill"))
      fill = number.getValueAsDouble();
    isInverted = settings.getAs<mlir::BoolAttr>("inverted").getValue();
    isGuarded = settings.getAs<mlir::BoolAttr>("guarded").getValue();
  }

  /// Null scores count as 0.
  Tensor applyMasks(Tensor scores, mlir::Type element) const {
    Builder &emit = query.getBuilder();
    for (Value operand : masks) {
      Tensor mask = emit.tensor(operand);
      if (mask.getElementType().isFloat()) {
        scores = scores ? scores + cast(mask, element) : cast(mask, element);
        continue;
      }
      scores = scores ? scores : emit.scalar(0, element);
      scores = isInverted ? select(mask, *fill, scores) : select(mask, scores, *fill);
    }
    return scores;
  }

  Tensor query, key, value;
  mlir::ValueRange masks;
  double scale = 1;
  std::optional<double> fill;
  bool isInverted = false, isGrouped = false;
  /// Whether a weight that is NaN becomes 0.
  bool isGuarded = false;
};

} // namespace

static Tensor isNan(Tensor x) {
  return x.getBuilder().create<IsNanOp>(getMaskType(x.getType()), x.getValue());
}

/// (B, G, S, D) as (B, H, S, D).
static Tensor shareHeads(Tensor x, const SpeltAttention &spelt) {
  if (!spelt.isGrouped)
    return x;
  Sizes sizes = x.getSizes();
  Size heads = spelt.query.getSize(1);
  Tensor copies = broadcastTo(reshape(x, {sizes[0], sizes[1], 1, sizes[2] * sizes[3]}),
                              {sizes[0], sizes[1], heads / sizes[1], sizes[2] * sizes[3]});
  return reshape(copies, {sizes[0], heads, sizes[2], sizes[3]});
}

static Expansion spellAttention(Operation *op, Emitter &emit, Knowledge &knowledge) {
  SpeltAttention spelt(op, emit, knowledge);
  Tensor q = promote(op, op->getOperand(0), emit);
  Tensor k = cast(shareHeads(spelt.key, spelt), q.getElementType());
  Tensor v = cast(shareHeads(spelt.value, spelt), q.getElementType());
  Tensor scores = matmul(q, swapAxes(k, -2, -1)) * spelt.scale;
  scores = spelt.applyMasks(scores, q.getElementType());
  Tensor weights = emit.create<SoftmaxOp>(scores.getType(), scores.getValue(), ShapeRef{-1});
  if (spelt.isGuarded)
    weights = select(isNan(weights), 0, weights);
  return emit.narrow(matmul(weights, v));
}

/// Whether adding `number` to a score of any likely size gives `number`.
static bool swallowsScores(double number) { return number <= -0x1p100; }

/// Whether a score as low as `number` could not be told from those 16 away, in that type.
static bool isPastScores(double number, mlir::Type element) {
  auto digits = static_cast<int>(llvm::cast<mlir::FloatType>(element).getFPMantissaWidth());
  return number <= -std::ldexp(8, digits);
}

/// For each query, whether it sees no key.
static Tensor seesNothing(Tensor isVisible, mlir::Type element) {
  return equal(reduceSum(cast(isVisible, element), Axes::only(-1)), 0);
}

static Expansion rewriteAttention(Operation *op, Emitter &emit, Knowledge &knowledge) {
  SpeltAttention spelt(op, emit, knowledge);
  Tensor query = spelt.query, mask;
  mlir::Type element = mlir::getElementTypeOrSelf(op->getResult(0));
  bool isOneChoice = spelt.fill && spelt.masks.size() == 1;
  bool isChoiceAdded = !spelt.fill || swallowsScores(*spelt.fill);
  if (!isChoiceAdded && !(isOneChoice && isPastScores(*spelt.fill, element)))
    return emit.decline("the scores of hidden keys still count");

  // The first key is visible to every query, so a causal mask needs nothing more.
  bool isCausal = false;
  if (auto triangle =
          spelt.masks.size() == 1 ? findTriangle(knowledge, spelt.masks[0]) : std::nullopt)
    isCausal = isOneChoice ? (triangle->below == 0) == spelt.isInverted &&
                                 triangle->above != triangle->below
                           : triangle->below == 0 && swallowsScores(triangle->above);

  if (isCausal || spelt.masks.empty()) {
    mask = {};
  } else if (isOneChoice && (spelt.isGuarded || std::isfinite(*spelt.fill))) {
    mask = spelt.isInverted ? ~emit.tensor(spelt.masks[0]) : emit.tensor(spelt.masks[0]);
    // Where all scores are one finite number, all keys count alike, as they do for a query of 0.
    if (std::isfinite(*spelt.fill)) {
      Tensor isBlind = seesNothing(mask, element);
      query = select(isBlind, 0, query);
      mask = mask | isBlind;
    }
  } else {
    auto isWider = [&](Value operand) {
      return mlir::getElementTypeOrSelf(operand).getIntOrFloatBitWidth() >
             element.getIntOrFloatBitWidth();
    };
    bool needsRange =
        llvm::any_of(spelt.masks, isWider) ||
        (spelt.fill && std::isinf(roundTo(element, *spelt.fill)) != std::isinf(*spelt.fill));
    mask = spelt.applyMasks({}, needsRange ? getComputeType(op, emit) : element);
    auto mayHide = [&](Value operand) { return mayBeInfinite(knowledge, operand); };
    // The softmax of nothing but -inf is NaN.
    if (!spelt.isGuarded &&
        (std::isinf(spelt.fill.value_or(0)) || llvm::any_of(spelt.masks, mayHide)))
      mask =
          select(seesNothing(notEqual(mask, -infinity), mask.getElementType()), std::nan(""), mask);
  }

  Size depth = query.getSize(-1);
  double usual = depth.isStatic() ? 1 / std::sqrt(static_cast<double>(depth.getStatic())) : 0;
  mlir::OpBuilder &ir = emit.getOpBuilder();
  auto scale =
      Number{usual, 0x1p-22}.isCloseTo({spelt.scale}) ? nullptr : ir.getF64FloatAttr(spelt.scale);
  Tensor y = createComposite<AttentionOp>(emit, element, query.getValue(), spelt.key.getValue(),
                                          spelt.value.getValue(), mask.getValue(), /*past=*/Value(),
                                          isCausal, scale)[0];
  if (!spelt.masks.empty())
    y.getValue().getDefiningOp()->setAttr(plainAttr, ir.getUnitAttr());
  if (!spelt.masks.empty() && !spelt.fill)
    y.getValue().getDefiningOp()->setAttr(addsMasksAttr, ir.getUnitAttr());
  if (!spelt.isGuarded)
    return y;
  // The guard gives weights of 0 to a query whose scores are NaN, and those still meet the values.
  Tensor unweighted = cast(reduceSum(spelt.value * 0, Axes::only(-2)), element);
  unweighted = shareHeads(unweighted, spelt);
  return select(isNan(y), unweighted, y);
}

std::vector<Idiom> getAttentionIdioms() {
  std::string added = "2x6x4x5xf32", chosen = "2x6x4x5xi1";
  std::vector<std::vector<std::string>> maskLists{
      {}, {added}, {added, added}, {chosen}, {chosen, added}, {added, chosen}, {chosen, chosen}};
  std::vector<Idiom> idioms;
  for (const std::vector<std::string> &masks : maskLists) {
    Example example{.operands = {"2x6x4x7xf32", "2x3x5x7xf32", "2x3x5x8xf32"},
                    .unknowns = {"scale"},
                    .firstBroadcast = 3};
    llvm::append_range(example.operands, masks);
    bool chooses = llvm::is_contained(masks, chosen);
    if (chooses)
      example.unknowns.emplace_back("fill");
    for (bool isInverted : {false, true}) {
      for (bool isGuarded : {false, true}) {
        example.attributes = llvm::formatv("inverted = {0}, guarded = {1}", isInverted, isGuarded);
        if (chooses || !isInverted)
          idioms.push_back(
              {AttentionOp::getOperationName(), example, spellAttention, rewriteAttention});
      }
    }
  }
  return idioms;
}

} // namespace gk::recognition
