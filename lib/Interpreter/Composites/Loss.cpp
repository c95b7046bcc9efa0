// The losses of binary classifiers.

#include "Formulas.h"
#include "gk/Dialect/LossOps.h"

namespace gk::interpreter {

static double weighLoss(double share, double loss) { return share == 0 ? 0 : share * loss; }

void defineLosses(Definitions &ops) {
  ops.addFormula<BinaryCrossEntropyOp>(+[](double p, double label) {
    return weighLoss(label, -std::log(p)) + weighLoss(1 - label, -std::log1p(-p));
  });
  ops.addFormula<WeightedCrossEntropyOp>(+[](double x, double label, double weight) {
    return weighLoss(weight * label, softplus(-x)) + weighLoss(1 - label, softplus(x));
  });
}

} // namespace gk::interpreter
