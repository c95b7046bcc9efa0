// Finds all the matches in a block without changing it, and then takes the largest ones.

#include "Recognize.h"

#include "AttentionIdioms.h"
#include "Expand/Names.h"
#include "Expand/Tidy.h"
#include "Fitness.h"
#include "gk/Dialect/LayerOps.h"

#include "mlir/IR/RegionKindInterface.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "gk-recognize"

using namespace mlir;

namespace gk::recognition {

static bool isVendors(StringRef opName) { return !opName.starts_with("gk."); }

/// Whether a formula may end at `op`. One that ends in a view has ended before it.
static bool mayEndFormula(Operation *op) {
  if (op->getNumResults() != 1 || op->getNumOperands() == 0 || isMarked(op) || isView(op) ||
      op->hasTrait<trait::Reshaping>() || isa<ExpandOp, ExpandAsOp>(op))
    return false;
  auto type = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  if (!type || llvm::is_contained(type.getShape(), 0))
    return false;
  if (isRoundingCast(op))
    return type.getElementTypeBitWidth() < 32;
  return type.getElementType().isFloat() || type.getElementType().isInteger(1);
}

/// A lower rank is better: more ops covered, the vendor's own op, fewer views, a plainer op.
using Rank = std::tuple<int64_t, bool, int64_t, size_t>;
static Rank getRank(const Match &match) {
  const Pattern &pattern = *match.pattern;
  auto moves = [](Operation &op) { return isView(&op) && !isa<BroadcastToOp>(op); };
  return std::tuple(-std::ssize(match.covered), !isVendors(pattern.opName),
                    llvm::count_if(match.draft->getBlock(), moves),
                    pattern.example->getNumOperands() + pattern.unknowns.size());
}

namespace {

class BlockRecognizer {
public:
  BlockRecognizer(Block &block, const ExpanderRegistry &registry) : knowledge(registry, &block) {}

  /// Returns whether the block has changed.
  bool run(std::deque<Pattern> &patterns, function_ref<bool(const Match &)> isWanted) {
    for (Operation &op : *knowledge.block) {
      learn(&op);
      if (mayEndFormula(&op) && !knowledge.constants.findNumber(op.getResult(0)))
        findMatches(&op, patterns);
    }

    SmallVector<const Match *> taken;
    for (const Match &match : llvm::make_second_range(matches)) {
      if (isFree(match) && !repeatsProduct(match) && isWanted(match)) {
        take(match);
        taken.push_back(&match);
      }
    }
    if (taken.empty())
      return false;
    detachSizes();
    for (const Match *match : taken)
      match->draft->replace(match->root);
    return true;
  }

private:
  /// Asking in program order keeps every later question shallow.
  void learn(Operation *op) {
    for (Value result : op->getResults()) {
      if (isa<RankedTensorType>(result.getType())) {
        knowledge.sizes.getShape(result);
        knowledge.constants.findNumber(result);
      } else if (result.getType().isIndex()) {
        knowledge.sizes.getSize(result);
      }
    }
  }

  void findMatches(Operation *op, std::deque<Pattern> &patterns) {
    TermReader reader(knowledge);
    Value result = op->getResult(0);
    Edge element = reader.readAny(result);
    Operation *matchedExample = nullptr;
    for (Pattern &pattern : patterns) {
      if (pattern.example == matchedExample)
        continue;
      std::optional<Match> match = findMatch(pattern, reader, element);
      // One composite is as coarse as another.
      if (!match || (match->covered.size() == 1 && op->hasTrait<Composite>() &&
                     (!isVendors(pattern.opName) || pattern.opName == getRegistryName(op))))
        continue;
      matchedExample = pattern.example;
      addSynonym(*match);
      matches.emplace(getRank(*match), *match);
    }
  }

  /// Lets a larger pattern, which holds the op as its first expander spells it, see it here too.
  void addSynonym(const Match &match) {
    const Pattern &pattern = *match.pattern;
    if (pattern.idiom || isa<CastOp>(match.root) || isVendors(pattern.opName) ||
        knowledge.unfolder.findExpander(match.op) == pattern.expander)
      return;
    Value synonym = match.draft->getResultHolder()->getOperand(0);
    if (knowledge.synonyms.try_emplace(match.root->getResult(0), synonym).second)
      knowledge.spellings[match.op] = llvm::to_vector(match.covered);
  }

  /// Whether the root is still needed as it is, and no other match has replaced a part.
  bool isFree(const Match &match) const {
    return !unneeded.contains(match.root) &&
           llvm::none_of(match.covered, [&](Operation *op) { return roots.contains(op); });
  }

  /// The covered ops that nothing needs once the root is replaced.
  static DenseSet<Operation *> findUnneeded(const Match &match) {
    DenseMap<Operation *, bool> isNeeded{{match.root, false}};
    auto check = [&](auto &self, Operation *op) -> bool {
      if (!op->getBlock()->getParentOp() || isa<DimOp>(op))
        return false;
      if (auto known = isNeeded.find(op); known != isNeeded.end())
        return known->second;
      bool isPart = match.covered.contains(op) || isView(op) || isRoundingCast(op) ||
                    op->hasTrait<trait::Reshaping>();
      bool needed = !isPart ||
                    llvm::any_of(op->getUsers(), [&](Operation *user) { return self(self, user); });
      return isNeeded[op] = needed;
    };
    DenseSet<Operation *> unneeded;
    for (Operation *op : match.covered)
      if (!check(check, op))
        unneeded.insert(op);
    return unneeded;
  }

  /// What other ops still need is computed twice, which only a matrix product is too dear for.
  static bool repeatsProduct(const Match &match) {
    DenseSet<Operation *> unneeded = findUnneeded(match);
    return llvm::any_of(match.covered, [&](Operation *op) {
      return isa<MatMulOp, DenseOp, EinsumOp>(op) && !unneeded.contains(op);
    });
  }

  void take(const Match &match) {
    LDBG() << match.pattern->opName << " replaces " << match.covered.size() << " ops at "
           << match.root->getLoc();
    roots.insert(match.root);
    unneeded.insert_range(findUnneeded(match));
  }

  /// A `gk.dim` would keep a tensor that nothing else needs.
  void detachSizes() {
    SmallVector<std::pair<DimOp, Value>> sizes;
    knowledge.block->walk([&](DimOp dim) {
      Operation *producer = dim.getInput().getDefiningOp();
      if (!producer || producer->getBlock() != knowledge.block || isa<KernelOp>(dim->getParentOp()))
        return;
      gk::Builder builder(OpBuilder(dim), dim.getLoc());
      Extent size = knowledge.sizes.getSize(dim.getInput(), dim.getAxis());
      Value earlier = builder.materialize(knowledge.sizes.emit(builder, size));
      if (builder.getError().empty())
        sizes.emplace_back(dim, earlier);
    });
    for (auto [dim, earlier] : sizes)
      dim.replaceAllUsesWith(earlier);
  }

  Knowledge knowledge;
  std::multimap<Rank, Match> matches;
  /// Of the matches that have been taken.
  DenseSet<Operation *> roots, unneeded;
};

} // namespace
} // namespace gk::recognition

LogicalResult gk::recognize(Operation *root, const ExpanderRegistry &registry,
                            const ExpandOptions &options) {
  using namespace recognition;
  if (!registry.getError().empty())
    return emitError(root->getLoc(), registry.getError());
  root->getContext()->loadDialect<GkDialect>();
  if (failed(checkNames(root, registry, options)))
    return failure();

  std::vector<Idiom> idioms = getAttentionIdioms();
  PatternSet patterns(registry);
  auto isListed = [&](StringRef opName) {
    return !options.leaves(opName) &&
           (options.target.isCpu() || options.target.getProfile().rules.contains(opName));
  };
  if (failed(patterns.build(root->getLoc(), idioms, isListed)))
    return failure();

  for (StringRef opName : options.only)
    if (isListed(opName) && llvm::none_of(patterns.getPatterns(), [&](const auto &pattern) {
          return pattern.opName == opName;
        }))
      return emitError(root->getLoc())
             << "cannot recognise '" << opName
             << "': no expander gives a pattern for it; one that reads attributes needs an example";

  ExpandOptions legalizing{
      .target = options.target, .simplifier = options.simplifier, .fold = options.fold};
  Fitness fitness(registry, legalizing);
  auto isWanted = [&](const Match &match) {
    return !options.leaves(match.pattern->opName) && fitness.suits(match);
  };
  bool changed = false;
  root->walk([&](Block *block) {
    if (!isa<KernelOp>(block->getParentOp()) && mayHaveSSADominance(*block->getParent()) &&
        (block->isEntryBlock() || !block->hasNoPredecessors()))
      changed |= BlockRecognizer(*block, registry).run(patterns.getPatterns(), isWanted);
  });
  if (changed)
    tidy(root);
  return success();
}

#undef DEBUG_TYPE
