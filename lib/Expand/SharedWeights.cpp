// The planner looks at one op, and so cannot know that a transposed weight would be a second copy.

#include "SharedWeights.h"

#include "Draft.h"
#include "Expanders/Alternatives/Rebuilding.h"
#include "Expanders/Formulas.h"
#include "gk/Dialect/LayerOps.h"

using namespace mlir;
using namespace gk;

/// The stored matrix whose transpose is the right factor, if it is large and has other readers.
static Value findTiedWeight(DenseOp op) {
  constexpr int64_t fewestElements = 1 << 16;
  auto turned = op.getRhs().getDefiningOp<TransposeOp>();
  if (op.getTransposeLhs() || op.getTransposeRhs() == static_cast<bool>(turned))
    return nullptr;
  Value weight = turned ? turned.getInput() : op.getRhs();
  auto readsItTurned = [](Operation *user) {
    auto product = dyn_cast<DenseOp>(user);
    return isa<TransposeOp>(user) || (product && product.getTransposeRhs());
  };
  bool isTied = weight.getDefiningOp<ConstantOp>() && shapeOf(weight).size() == 2 &&
                tensorType(weight).getNumElements() >= fewestElements &&
                !llvm::all_of(weight.getUsers(), readsItTurned);
  return isTied ? weight : nullptr;
}

// x W^T is one product with a flag, or else (W x^T)^T.
static Expansion multiplyInPlace(DenseOp op, Value weight, bool hasFlag, Emitter &emit) {
  Tensor x = emit.tensor(op.getLhs()), rows = joinAxes(x, 0, x.getRank() - 1);
  Tensor y = hasFlag ? compose<DenseOp>(rows, weight, Value(), false, true)
                     : swapAxes(matmul(emit.tensor(weight), swapAxes(rows, 0, 1)), 0, 1);
  Sizes sizes = x.getSizes();
  sizes.back() = y.getSize(1);
  y = reshape(y, sizes);
  return op.getBias() ? y + emit.tensor(op.getBias()) : y;
}

void gk::readWeightInPlace(Operation *op, const Judge &judge) {
  auto product = dyn_cast<DenseOp>(op);
  Value weight = product ? findTiedWeight(product) : nullptr;
  if (!weight || (product.getTransposeRhs() && judge.judge(op).isLegal()))
    return;
  for (bool hasFlag : {true, false}) {
    Expander expander{"in-place", [&](Operation *, Emitter &emit) {
                        return multiplyInPlace(product, weight, hasFlag, emit);
                      }};
    auto stays = [&](Operation &part) {
      return isa<BroadcastToOp>(part) || judge.judge(&part).isLegal();
    };
    if (Draft draft;
        !draft.build(op, expander) && llvm::all_of(llvm::drop_end(draft.getBlock()), stays))
      return draft.replace(op);
  }
}
