// --gk-quantize.

#include "Expand/Tidy.h"
#include "ExpandSettings.h"
#include "Transforms/Quant/Rules.h"
#include "gk/Dialect/LayerOps.h"
#include "gk/Dialect/QuantOps.h"
#include "gk/Passes/Passes.h"

#include "mlir/Rewrite/FrozenRewritePatternSet.h"

using namespace mlir;

namespace gk {

#define GEN_PASS_DEF_QUANTIZEPASS
#include "gk/Passes/Passes.h.inc"

namespace {

struct QuantizePass : impl::QuantizePassBase<QuantizePass> {
  using Base::Base;

  LogicalResult initialize(MLIRContext *context) override {
    return loadSettings(*context, target, settings);
  }

  void runOnOperation() override {
    auto refuse = [&](StringRef name, StringRef value, StringRef accepted) {
      emitError(getOperation()->getLoc())
          << "'" << name << "' is '" << value << "', but must be " << accepted;
      signalPassFailure();
    };
    if (precision != "f32" && precision != "bf16")
      return refuse("precision", precision, "f32 or bf16");
    if (!weights.empty() && weights != "int8" && weights != "int4")
      return refuse("weights", weights, "int8 or int4");

    RewritePatternSet rules(&getContext());
    if (precision == "bf16" || !weights.empty())
      addRoundableProducts(rules);
    if (precision == "bf16")
      addBf16Layers(rules);
    if (!weights.empty())
      addWeightRounding(rules, weights == "int4" ? 4 : 8);
    bool makesIntegers = integerLayers && (!weights.empty() || isQuantised());
    if (makesIntegers && settings.target.isCpu()) {
      addQuantMoves(rules);
      addIntegerLayers(rules);
      addBlockProducts(rules);
    }
    const Profile &profile = settings.target.getProfile();
    bool rescales = makesIntegers && profile.rules.contains(profile.format + ".rescale");
    if (rescales)
      addSignedBytes(rules);
    if (rules.getNativePatterns().empty())
      return markAllAnalysesPreserved();
    apply(std::move(rules));
    if (!rescales)
      return;
    RewritePatternSet layers(&getContext());
    addQuantMoves(layers);
    addFixedPointLayers(layers, [&](Operation *op) {
      return settings.target.getFormat().judge(op, profile).isLegal();
    });
    apply(std::move(layers));
  }

  void apply(const FrozenRewritePatternSet &rules) { tidy(getOperation(), &rules); }

  bool isQuantised() {
    auto find = [](Operation *op) {
      return isa<DequantizeOp, IntegerMatMulOp, IntegerConvOp>(op) ? WalkResult::interrupt()
                                                                   : WalkResult::advance();
    };
    return getOperation()->walk(find).wasInterrupted();
  }

  ExpandOptions settings;
};

} // namespace
} // namespace gk
