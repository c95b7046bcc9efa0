// Rewrites each block into the steps that grouping chose.

#include "Fusion/Fuse.h"

#include "Bodies.h"
#include "Describe.h"
#include "Dialect/Fallback.h"
#include "Grouping.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace gk;

/// Creates the kernel at the end of `block`. `replacements` maps values to kernels' results.
static void createKernel(const Step &step, Block &block, IRMapping &replacements) {
  auto builder = OpBuilder::atBlockEnd(&block);
  auto operands = llvm::map_to_vector(
      step.operands, [&](Value operand) { return replacements.lookupOrDefault(operand); });
  auto kernel = KernelOp::create(builder, step.ops.back()->getLoc(),
                                 ValueRange(step.results).getTypes(), operands);
  Block *body = builder.createBlock(&kernel.getRegion());
  IRMapping inside;
  for (Value operand : step.operands)
    inside.map(operand, body->addArgument(operand.getType(), operand.getLoc()));
  for (Operation *op : step.ops)
    builder.clone(*op, inside);
  YieldOp::create(builder, kernel.getLoc(), llvm::map_to_vector(step.results, [&](Value result) {
                    return inside.lookup(result);
                  }));
  replacements.map(step.results, kernel.getResults());

  if (isForFallback(step.ops.back()))
    kernel->setAttr(GkDialect::fallbackAttr, builder.getUnitAttr());
  SmallVector<Attribute> boundaries;
  for (auto [operand, reason] : llvm::zip_equal(step.operands, step.boundaries))
    if (!reason.empty())
      boundaries.push_back(builder.getStringAttr(
          "reads the result of " + describeLocation(operand.getLoc()) + " from memory: " + reason));
  if (!boundaries.empty())
    kernel->setAttr(boundariesAttr, builder.getArrayAttr(boundaries));
}

namespace {
/// Replaces ops only at the end, since the steps of one block name the values of others.
class BlockRewriter {
public:
  /// Appends the steps to the block in their order.
  void append(Block &block, ArrayRef<Step> steps) {
    auto ops = llvm::to_vector<0>(llvm::make_pointer_range(block));
    Operation *terminator = block.mightHaveTerminator() ? &block.back() : nullptr;
    DenseSet<Operation *> staying;
    for (const Step &step : steps) {
      if (!step.isKernel) {
        staying.insert(step.ops.front());
        step.ops.front()->moveBefore(&block, block.end());
      } else if (!step.results.empty()) {
        createKernel(step, block, replacements);
      }
    }
    if (terminator)
      terminator->moveBefore(&block, block.end());
    for (Operation *op : llvm::reverse(ops))
      if (!staying.contains(op))
        leftovers.push_back(op);
  }

  void eraseLeftovers() {
    for (auto [from, to] : replacements.getValueMap())
      Value(from).replaceAllUsesWith(to);
    for (Operation *op : leftovers)
      op->erase();
  }

private:
  IRMapping replacements;
  std::vector<Operation *> leftovers;
};
} // namespace

static bool isDeadPrimitive(Operation &op) {
  return isa_and_present<GkDialect>(op.getDialect()) && isOpTriviallyDead(&op);
}

LogicalResult gk::fuse(func::FuncOp function, bool merges) {
  if (function.isExternal())
    return success();
  prepareBodies(function);
  SmallVector<Block *> blocks;
  function->walk([&](Block *block) {
    if (isa<KernelOp>(block->getParentOp()))
      return;
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(*block)))
      if (isDeadPrimitive(op))
        op.erase();
    if (llvm::any_of(*block,
                     [](Operation &op) { return isa_and_present<GkDialect>(op.getDialect()); }))
      blocks.push_back(block);
  });

  FunctionSizes sizes(function);
  std::vector<std::vector<Step>> stepsOfBlocks;
  for (Block *block : blocks) {
    FailureOr<std::vector<Step>> steps = groupOps(*block, sizes, merges);
    if (failed(steps))
      return failure();
    stepsOfBlocks.push_back(std::move(*steps));
  }
  BlockRewriter rewriter;
  for (auto [block, steps] : llvm::zip_equal(blocks, stepsOfBlocks))
    rewriter.append(*block, steps);
  rewriter.eraseLeftovers();
  return success();
}
