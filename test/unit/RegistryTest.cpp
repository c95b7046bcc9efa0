// Users' own expanders, through the C++ API.

#include "Expand/Expand.h"
#include "gk/Dialect/ShapeOps.h"
#include "gk/Passes/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"

#include <gtest/gtest.h>

namespace {

// The tutorial in docs/expanders.md begins.
// cosh x = (e^x + e^-x) / 2, from h = e^(|x| / 2), so that it overflows no sooner than cosh does.
gk::Expansion expandCosh(mlir::math::CoshOp op, gk::Emitter &emit) {
  if (!llvm::isa<mlir::RankedTensorType>(op.getType()))
    return emit.decline("it is not on a ranked tensor");
  gk::Tensor h = exp(abs(emit.widen(op.getOperand())) * 0.5);
  gk::Tensor rising = h * 0.5 * h;
  return emit.narrow(rising + 0.25 / rising);
}

mlir::LogicalResult expandWithCosh(mlir::ModuleOp module) {
  auto registry = gk::ExpanderRegistry::builtin();
  registry.add("exponentials", expandCosh);
  mlir::PassManager passes(module.getContext());
  passes.addPass(gk::createExpandPass({}, registry));
  return passes.run(module);
}
// The tutorial ends.

using gk::Emitter;
using gk::Expansion;
using mlir::Operation;

class RegistryTest : public testing::Test {
protected:
  RegistryTest() {
    context.loadDialect<gk::GkDialect, mlir::func::FuncDialect, mlir::math::MathDialect>();
    context.getDiagEngine().registerHandler(
        [this](mlir::Diagnostic &diagnostic) { messages += diagnostic.str(); });
  }

  /// Makes the module a function whose body is `%y = <op>`, from `%x`.
  void parse(const std::string &op, const std::string &type = "tensor<4xf32>") {
    module =
        mlir::parseSourceString<mlir::ModuleOp>("func.func @f(%x: " + type + ") -> " + type +
                                                    " { %y = " + op + " return %y : " + type + " }",
                                                &context);
    ASSERT_TRUE(module) << messages;
  }
  void parseOpaque() { parse("gk.opaque \"Mine\"(%x) : (tensor<4xf32>) -> tensor<4xf32>"); }

  /// The names of the function's ops, before its return.
  std::string listOps() {
    std::string names;
    for (Operation &op :
         (*module->getOps<mlir::func::FuncOp>().begin()).front().without_terminator())
      names += op.getName().getStringRef().str() + " ";
    return names;
  }

  bool expand() { return mlir::succeeded(gk::expand(*module, registry)); }

  /// Checks that `function` is refused with `message`, and leaves the graph as it was.
  void expectMistake(gk::Expander::Function function, llvm::StringRef message) {
    parseOpaque();
    registry.add("Mine", "broken", std::move(function));
    EXPECT_FALSE(expand());
    EXPECT_TRUE(llvm::StringRef(messages).contains(message)) << messages;
    EXPECT_EQ(listOps(), "gk.opaque ");
  }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  mlir::OwningOpRef<mlir::ModuleOp> module;
  gk::ExpanderRegistry registry = gk::ExpanderRegistry::builtin();
  std::string messages;
};

gk::Tensor inputOf(Operation *op, Emitter &emit) { return emit.tensor(op->getOperand(0)); }
Expansion takeSine(Operation *op, Emitter &emit) { return sin(inputOf(op, emit)); }

TEST_F(RegistryTest, ExpandsAnotherDialectsOp) {
  parse("math.cosh %x : tensor<4xf16>", "tensor<4xf16>");
  ASSERT_TRUE(mlir::succeeded(expandWithCosh(*module))) << messages;
  EXPECT_EQ(listOps(), "gk.cast gk.abs gk.constant gk.mul gk.exp gk.mul gk.mul gk.constant gk.div "
                       "gk.add gk.cast ");
}

TEST_F(RegistryTest, LeavesADeclinedOpToItsDialect) {
  parse("math.cosh %x : f32", "f32");
  EXPECT_TRUE(mlir::succeeded(expandWithCosh(*module)));
  EXPECT_EQ(listOps(), "math.cosh ");
}

TEST_F(RegistryTest, UsersExpanderMayComeFirst) {
  parse("gk.squeeze %x : tensor<4xf32> -> tensor<4xf32>");
  registry.add("gk.squeeze", "mine", takeSine, gk::Precedence::First);
  ASSERT_TRUE(expand());
  EXPECT_EQ(listOps(), "gk.sin ");
}

TEST_F(RegistryTest, RefusesADuplicateName) {
  parseOpaque();
  registry.add("Mine", "twice", takeSine);
  registry.add("Mine", "twice", takeSine);
  EXPECT_FALSE(expand());
  EXPECT_EQ(messages, "'Mine' already has an expander named 'twice'");
}

TEST_F(RegistryTest, PassesOverACycleAndARefusal) {
  parseOpaque();
  registry.add("Mine", "again", [](Operation *op, Emitter &emit) -> Expansion {
    return emit.tensor(emit.getOpBuilder().clone(*op)->getResult(0));
  });
  registry.add("Mine", "halfway", [](Operation *op, Emitter &emit) {
    exp(inputOf(op, emit));
    return emit.decline("no");
  });
  registry.add("Mine", "sine", takeSine);
  ASSERT_TRUE(expand());
  EXPECT_EQ(listOps(), "gk.sin ");
  EXPECT_EQ(messages, "");
}

TEST_F(RegistryTest, WarnsOfAMistakeThatAnotherExpanderCovers) {
  parseOpaque();
  registry.add("Mine", "broken", [](Operation *, Emitter &) -> Expansion { return gk::Tensor(); });
  registry.add("Mine", "sine", takeSine);
  ASSERT_TRUE(expand());
  EXPECT_EQ(messages, "'Mine' uses expander 'sine', because 'broken' failed: result 0 is missing");
}

TEST_F(RegistryTest, RefusesABadFormula) {
  expectMistake(
      [](Operation *op, Emitter &emit) -> Expansion { return reshape(inputOf(op, emit), {3}); },
      "expander 'broken' failed: shape (4) has 4 elements");
}

TEST_F(RegistryTest, RefusesAnInvalidOp) {
  expectMistake([](Operation *op, Emitter &emit) -> Expansion { return ~inputOf(op, emit); },
                "'gk.not' op operand #0 must be");
}

TEST_F(RegistryTest, RefusesTooManyResults) {
  expectMistake([](Operation *op,
                   Emitter &emit) -> Expansion { return {inputOf(op, emit), inputOf(op, emit)}; },
                "it gives 2 results, but the op has 1");
}

TEST_F(RegistryTest, RefusesAUseOfTheOpsOwnResult) {
  expectMistake(
      [](Operation *op, Emitter &emit) -> Expansion { return emit.tensor(op->getResult(0)); },
      "it uses the result that it should replace");
}

TEST(ShapeInferenceTest, NeedsNoIR) {
  constexpr int64_t unknown = mlir::ShapedType::kDynamic;
  auto show = [](llvm::Expected<gk::Shape> shape) {
    return shape ? gk::formatShape(*shape) : llvm::toString(shape.takeError());
  };
  EXPECT_EQ(show(gk::inferExpandDimsShape({2, unknown}, {2, 0})), "(1, 2, ?, 1)");
  EXPECT_EQ(show(gk::inferSqueezeShape({1, unknown, 1}, {-1})), "(1, ?)");
  EXPECT_EQ(show(gk::inferSqueezeShape({unknown, 3, 1}, {})),
            "the result's rank depends on whether axis 0 of (?, 3, 1) has size 1");
  EXPECT_EQ(show(gk::inferExpandShape({unknown, 1}, {0, -1, 3})), "(0, ?, 3)");
  EXPECT_EQ(show(gk::inferExpandAsShape({4, 1}, {unknown, unknown})), "(4, ?)");
}

} // namespace
