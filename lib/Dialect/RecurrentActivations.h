// The functions that the gates of a recurrent layer may apply.

#ifndef GK_LIB_DIALECT_RECURRENTACTIVATIONS_H
#define GK_LIB_DIALECT_RECURRENTACTIVATIONS_H

#include "mlir/IR/BuiltinAttributes.h"

namespace gk {

struct RecurrentActivation {
  llvm::StringRef name;
  /// Absent where the function takes none.
  std::optional<float> alpha, beta;
};

/// Each with the numbers that it usually has.
inline constexpr RecurrentActivation recurrentActivations[] = {{"affine", 1, 0},
                                                               {"elu", 1},
                                                               {"hard_sigmoid", 0.2F, 0.5F},
                                                               {"leaky_relu", 0.01F},
                                                               {"relu"},
                                                               {"scaled_tanh", 1, 1},
                                                               {"sigmoid"},
                                                               {"softplus"},
                                                               {"softsign"},
                                                               {"tanh"},
                                                               {"thresholded_relu", 1}};

/// Activation `index` of one direction of a valid gk.rnn, gk.gru or gk.lstm.
template <typename Op>
RecurrentActivation getActivation(Op op, int64_t direction, int64_t index) {
  if (!op.getActivations())
    return {Op::defaultActivations[index]};
  index += direction * std::ssize(Op::defaultActivations);
  return {llvm::cast<mlir::StringAttr>(op.getActivationsAttr()[index]),
          op.getAlphas() ? (*op.getAlphas())[index] : 0,
          op.getBetas() ? (*op.getBetas())[index] : 0};
}

} // namespace gk

#endif // GK_LIB_DIALECT_RECURRENTACTIVATIONS_H
