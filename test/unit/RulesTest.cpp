// What the driver of the graph rules does with rules that the built-in ones are not like.

#include "Expand/Tidy.h"
#include "gk/Dialect/Ops.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"

#include <gtest/gtest.h>

namespace {

class RulesTest : public testing::Test {
protected:
  /// The ops that `rule` leaves of exp(neg(x)) + neg(x).
  template <typename Op>
  std::string apply(mlir::LogicalResult (*rule)(Op, mlir::PatternRewriter &)) {
    context.loadDialect<gk::GkDialect, mlir::func::FuncDialect>();
    auto module = mlir::parseSourceString<mlir::ModuleOp>(R"(
      func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
        %a = gk.neg %x : tensor<4xf32>
        %e = gk.exp %a : tensor<4xf32>
        %b = gk.neg %x : tensor<4xf32>
        %y = gk.add %e, %b : tensor<4xf32>
        return %y : tensor<4xf32>
      })",
                                                          &context);
    mlir::RewritePatternSet patterns(&context);
    patterns.add(rule);
    mlir::FrozenRewritePatternSet rules(std::move(patterns));
    gk::tidy(*module, &rules);
    EXPECT_TRUE(mlir::succeeded(mlir::verify(*module)));
    std::string names;
    for (mlir::Operation &op : (*module->getOps<mlir::func::FuncOp>().begin()).getOps())
      names += op.getName().stripDialect().str() + " ";
    return names;
  }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  std::string messages;
  mlir::ScopedDiagnosticHandler handler{
      &context, [this](mlir::Diagnostic &diagnostic) { messages += diagnostic.str(); }};
};

TEST_F(RulesTest, ARuleMayEraseAnEarlierOp) {
  auto dropNeg = +[](gk::ExpOp op, mlir::PatternRewriter &rewriter) {
    auto neg = op.getInput().getDefiningOp<gk::NegOp>();
    if (neg)
      rewriter.replaceOp(neg, neg.getInput());
    return mlir::success(neg != nullptr);
  };
  EXPECT_EQ(apply(dropNeg), "exp neg add return ");
  EXPECT_EQ(messages, "");
}

TEST_F(RulesTest, RulesThatNeverEndAreStopped) {
  auto swap = +[](gk::AddOp op, mlir::PatternRewriter &rewriter) {
    rewriter.replaceOpWithNewOp<gk::AddOp>(op, op.getType(), op.getRhs(), op.getLhs());
    return mlir::success();
  };
  EXPECT_EQ(apply(swap), "neg exp add return ");
  EXPECT_NE(messages.find("do not come to an end"), std::string::npos) << messages;
}

} // namespace
