// Compiling and calling through the C++ API.

#include "Compile/Steps.h"
#include "Nest/Machine.h"
#include "gk/Engine/Call.h"

#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"

#include <gtest/gtest.h>
#include <thread>

using namespace mlir;
using namespace gk;

namespace {

constexpr StringLiteral addition = R"(
  func.func @sum(%a: tensor<?xf32> {gk.name = "a"}, %b: tensor<?xf32>) -> tensor<?xf32> {
    %y = gk.add %a, %b : tensor<?xf32>
    return %y : tensor<?xf32>
  })";

Array floats(const std::vector<float> &values) {
  Array array(DType::F32, {std::ssize(values)});
  llvm::copy(values, array.elements<float>().begin());
  return array;
}

std::vector<float> valuesOf(const Array &array) {
  return {array.elements<float>().begin(), array.elements<float>().end()};
}

class EngineTest : public testing::Test {
protected:
  EngineTest() {
    context.getDiagEngine().registerHandler(
        [this](Diagnostic &diagnostic) { errors += formatDiagnostic(diagnostic, "test.mlir"); });
  }

  /// The module is gone when the code runs.
  std::optional<Executable> build(StringRef text, const PipelineOptions &options = {},
                                  const LoadOptions &load = {}) {
    OwningOpRef<ModuleOp> module = readModule(llvm::MemoryBufferRef(text, "test.mlir"), context);
    if (!module)
      return std::nullopt;
    return compile(*module, options, load);
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  std::string errors;
};

TEST_F(EngineTest, ReleasesWeightsThatOnlyPackedCopiesServe) {
  constexpr StringLiteral layers = R"(
    !m = tensor<2x2xf32>
    func.func @layers(%flat: tensor<4xf32>) -> !m {
      %x = gk.reshape %flat : tensor<4xf32> -> !m
      %tied = gk.constant dense_resource<tied> : !m
      %own = gk.constant dense_resource<own> : !m
      %a = gk.matmul %x, %tied : !m, !m -> !m
      %b = gk.matmul %a, %own : !m, !m -> !m
      %c = gk.matmul %b, %own : !m, !m -> !m
      %y = gk.add %c, %tied : !m
      return %y : !m
    }
    {-# dialect_resources: {builtin: {
      tied: "0x040000000000803F000000400000404000008040",
      own: "0x0400000000000040000000000000000000004040"
    }} #-})";
  std::optional<Executable> executable = build(layers, {.lower = {.releaseWeights = true}});
  ASSERT_TRUE(executable) << errors;
  auto &resources = DenseResourceElementsHandle::getManagerInterface(&context).getBlobManager();
  EXPECT_EQ(resources.lookup("own")->getBlob()->getData().size(), 0U);
  EXPECT_EQ(resources.lookup("tied")->getBlob()->getData().size(), 16U);

  std::vector<Array> inputs;
  inputs.push_back(floats({1, 0, 0, 1}));
  Call call = llvm::cantFail(Call::prepare(*executable, inputs));
  llvm::cantFail(call.run());
  EXPECT_EQ(valuesOf(call.getOutput(0)), (std::vector<float>{5, 20, 15, 40}));
}

TEST_F(EngineTest, ReleasesFoldedWeightsOnlyIfAsked) {
  constexpr StringLiteral roots = R"(
    !v = tensor<2xf32>
    func.func @roots(%x: !v) -> !v {
      %tied = gk.constant dense_resource<tied> : !v
      %own = gk.constant dense_resource<own> : !v
      %sum = gk.add %own, %tied : !v
      %scaled = gk.mul %x, %sum : !v
      %y = gk.add %scaled, %tied : !v
      return %y : !v
    }
    {-# dialect_resources: {builtin: {
      tied: "0x040000000000803F00000040", own: "0x040000000000404000008040"
    }} #-})";
  OwningOpRef<ModuleOp> module = readModule(llvm::MemoryBufferRef(roots, "test.mlir"), context);
  auto &resources = DenseResourceElementsHandle::getManagerInterface(&context).getBlobManager();
  for (bool releases : {false, true}) {
    OwningOpRef<ModuleOp> copy = module->clone();
    FailureOr<Executable> executable = compile(*copy, {.optimize = {.releaseWeights = releases}});
    ASSERT_TRUE(succeeded(executable)) << errors;
    EXPECT_EQ(resources.lookup("own")->getBlob()->getData().size(), releases ? 0U : 8U);
    EXPECT_EQ(resources.lookup("tied")->getBlob()->getData().size(), 8U);

    std::vector<Array> inputs;
    inputs.push_back(floats({1, 10}));
    Call call = llvm::cantFail(Call::prepare(*executable, inputs));
    llvm::cantFail(call.run());
    EXPECT_EQ(valuesOf(call.getOutput(0)), (std::vector<float>{5, 62}));
  }
}

TEST_F(EngineTest, VerifiesBetweenStagesOnlyIfAsked) {
  auto compileInvalid = [&](const char *request) {
    setenv("GK_VERIFY_STAGES", request, /*overwrite=*/1);
    OwningOpRef<ModuleOp> module =
        readModule(llvm::MemoryBufferRef(addition, "test.mlir"), context);
    module->getOperation()->setAttr(GkDialect::boundaryAttr, BoolAttr::get(&context, true));
    return compile(*module);
  };
  EXPECT_TRUE(succeeded(compileInvalid("0"))) << errors;
  EXPECT_TRUE(failed(compileInvalid("1")));
  EXPECT_NE(errors.find("'gk.boundary' takes no value"), std::string::npos) << errors;
}

TEST_F(EngineTest, ACallFollowsAnInputThatHoldsASize) {
  std::optional<Executable> executable = build(R"(
    func.func @ramp(%length: tensor<1xf32>) -> tensor<?xf32> {
      %whole = gk.cast %length : tensor<1xf32> -> tensor<1xi64>
      %size = gk.read_size %whole at 0 : tensor<1xi64>
      %ramp = gk.iota axis 0 sizes(%size) : tensor<?xf32>
      return %ramp : tensor<?xf32>
    })");
  ASSERT_TRUE(executable) << errors;
  EXPECT_TRUE(executable->getSignature().inputs[0].holdsSizes);
  std::vector<Array> inputs;
  inputs.push_back(floats({1}));
  Call call = llvm::cantFail(Call::prepare(*executable, inputs));
  auto runWith = [&](float length) {
    inputs[0].elements<float>()[0] = length;
    return llvm::toString(call.run());
  };
  EXPECT_EQ(runWith(3), "");
  EXPECT_EQ(valuesOf(call.getOutput(0)), (std::vector<float>{0, 1, 2}));
  EXPECT_NE(runWith(0x1p50).find("cannot allocate"), std::string::npos);
  EXPECT_EQ(runWith(2), "");
  EXPECT_EQ(valuesOf(call.getOutput(0)), (std::vector<float>{0, 1}));
}

TEST_F(EngineTest, DescribesTheSignature) {
  std::optional<Executable> executable = build(addition);
  ASSERT_TRUE(executable) << errors;
  const Signature &signature = executable->getSignature();
  EXPECT_EQ(signature.name, "sum");
  EXPECT_EQ(signature.inputs[0].name, "a");
  EXPECT_EQ(signature.inputs[1].name, "arg1");
  EXPECT_EQ(signature.outputs[0].name, "result0");
  EXPECT_EQ(spell(signature.outputs[0].dtype, signature.outputs[0].shape), "tensor<?xf32>");
  EXPECT_EQ(executable->getKernels().size(), 1U);
}

TEST_F(EngineTest, RecomputesFromTheCurrentInputs) {
  std::optional<Executable> executable = build(addition);
  ASSERT_TRUE(executable) << errors;
  Array inputs[] = {floats({1, 2}), floats({10, 20})};
  Call call = llvm::cantFail(Call::prepare(*executable, inputs));
  llvm::cantFail(call.run());
  EXPECT_EQ(valuesOf(call.getOutput(0)), (std::vector<float>{11, 22}));
  inputs[0].elements<float>()[1] = 5;
  llvm::cantFail(call.run());
  EXPECT_EQ(valuesOf(call.getOutput(0)), (std::vector<float>{11, 25}));
  call.poison(0);
  EXPECT_EQ(valuesOf(call.getOutput(0)), (std::vector<float>{0, 0}));
  EXPECT_EQ(valuesOf(inputs[1]), (std::vector<float>{10, 20}));
}

TEST_F(EngineTest, RefusesInputsThatDoNotFit) {
  std::optional<Executable> executable = build(addition);
  ASSERT_TRUE(executable) << errors;
  auto refusal = [&](MutableArrayRef<Array> inputs) {
    return llvm::toString(Call::prepare(*executable, inputs).takeError());
  };
  Array inputs[] = {floats({1, 2}), floats({1, 2, 3})};
  EXPECT_EQ(refusal(inputs[0]), "'sum' takes 2 inputs, but got 1");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "gk.add", refusal(inputs));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, ": 2 and 3", refusal(inputs));
  inputs[0] = Array(DType::I32, {3});
  EXPECT_EQ(refusal(inputs), "'a' must be a tensor<?xf32>, but is a tensor<3xi32>");
}

TEST_F(EngineTest, ServesSeveralThreadsAndSizesAtOnce) {
  std::optional<Executable> executable = build(addition);
  ASSERT_TRUE(executable) << errors;
  std::vector<std::jthread> threads;
  for (size_t size : {0, 1, 37, 200'000})
    threads.emplace_back([&executable, size] {
      Array inputs[] = {floats(std::vector<float>(size, 1)), floats(std::vector<float>(size, 2))};
      Call call = llvm::cantFail(Call::prepare(*executable, inputs, makeContext(2)));
      llvm::cantFail(call.run());
      EXPECT_EQ(valuesOf(call.getOutput(0)), std::vector<float>(size, 3));
    });
}

TEST_F(EngineTest, HandsOverDenseBooleanAndResourceConstants) {
  std::optional<Executable> executable = build(R"(
    func.func @pick(%x: tensor<3xf32>) -> (tensor<3xf32> {gk.overwrites = 0}) {
      %mask = gk.constant dense<[true, false, true]> : tensor<3xi1>
      %dense = gk.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
      %resource = gk.constant dense_resource<blob> : tensor<3xf32>
      %a = gk.add %x, %dense : tensor<3xf32>
      %y = gk.select %mask, %a, %resource : tensor<3xf32>
      return %y : tensor<3xf32>
    }
    {-# dialect_resources: {builtin: {blob: "0x04000000000080400000004100008041"}} #-})");
  ASSERT_TRUE(executable) << errors;
  Array x = floats({10, 20, 30});
  Call call = llvm::cantFail(Call::prepare(*executable, x));
  llvm::cantFail(call.run());
  EXPECT_EQ(&call.getOutput(0), &x);
  EXPECT_EQ(valuesOf(x), (std::vector<float>{11, 8, 33}));
}

TEST_F(EngineTest, LinksTheKernelHook) {
  static std::vector<int64_t> seen;
  void (*hook)(int64_t) = [](int64_t kernel) { seen.push_back(kernel); };
  PipelineOptions options = {.lower = {.kernelHook = "on_kernel"}};
  EXPECT_FALSE(build(addition, options));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "on_kernel", errors);

  std::optional<Executable> executable =
      build(addition, options, {.symbols = {{"on_kernel", reinterpret_cast<void *>(hook)}}});
  ASSERT_TRUE(executable) << errors;
  Array inputs[] = {floats({1}), floats({2})};
  seen.clear();
  llvm::cantFail(llvm::cantFail(Call::prepare(*executable, inputs)).run());
  EXPECT_EQ(seen, (std::vector<int64_t>{0, 1}));
}

TEST_F(EngineTest, LinksTheManyKernelsThatSeveralThreadsCompiled) {
  constexpr int count = 200;
  std::string text = "!t = tensor<?xf32>\n func.func @many(%v0: !t) -> !t {\n"
                     "%n = gk.dim %v0 axis 0 : !t\n";
  for (int i = 1; i <= count; ++i)
    text += llvm::formatv("%s{0} = gk.constant dense<{0}.0> : tensor<f32>\n"
                          "%c{0} = gk.broadcast_to %s{0} sizes(%n) : tensor<f32> -> !t\n"
                          "%v{0} = gk.add %v{1}, %c{0} {{gk.boundary} : !t\n",
                          i, i - 1);
  std::optional<Executable> executable =
      build(text + "return %v" + std::to_string(count) + " : !t }");
  ASSERT_TRUE(executable) << errors;
  EXPECT_EQ(std::ssize(executable->getKernels()), count);
  Array x = floats({0, 1});
  Call call = llvm::cantFail(Call::prepare(*executable, x));
  llvm::cantFail(call.run());
  EXPECT_EQ(valuesOf(call.getOutput(0)), (std::vector<float>{20100, 20101}));
}

TEST_F(EngineTest, RefusesCodeForAnotherProcessor) {
  const char *other = Machine::host().isX86 ? "aarch64-linux-gnu" : "x86_64-linux-gnu";
  EXPECT_FALSE(build(addition, {.lower = {.triple = other}}));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "cannot run code for", errors);
}

} // namespace
