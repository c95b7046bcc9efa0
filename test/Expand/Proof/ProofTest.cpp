// Runs every expander, under every built-in profile, against the interpreter's definition of its
// op.

#include "Case.h"
#include "Elements.h"
#include "Expand/Expand.h"
#include "Expand/Target/Groups.h"
#include "Expand/Target/Profile.h"
#include "Formats.h"
#include "Instance.h"
#include "Interpreter/Compare.h"
#include "Interpreter/Interpreter.h"
#include "Transforms/Rules.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"

#include <gtest/gtest.h>
#include <random>
#include <set>

using namespace mlir;
using namespace gk;
using namespace gk::interpreter;
using namespace gk::test;

static const ExpanderRegistry &shipped() {
  static const ExpanderRegistry registry = ExpanderRegistry::builtin();
  return registry;
}

static SmallVector<std::string> casesOf(StringRef opName) { return readCases("cases.txt", opName); }

/// One unit of the result's type, plus the rounding errors of a formula in f32, or in f64 if every
/// float operand is that. Terms may cancel, unless the case is about the extremes of one function.
/// There the argument of an exponential reaches 88, or 709 in f64, and multiplies its errors by
/// that.
static Tolerance toleranceFor(const Instance &instance, Type type, const Array &expected) {
  double unit = epsilonOf(type), working = unit;
  for (Type operand : instance.function.get().getArgumentTypes())
    working = std::max(working, epsilonOf(operand));
  working = std::min(working, 0x1p-23);
  double smallest = getElementTypeOrSelf(type).isF16() ? 0x1p-24 : 0;
  if (instance.isExtreme && working < 0x1p-23)
    return {unit + 3 * 709 * working, smallest + 0x1p-1012};
  if (instance.isExtreme)
    return {unit + 3 * 88 * working, smallest + 0x1p-119};
  return {unit, smallest + 64 * working * std::max(1.0, largestFinite(expected))};
}

namespace {

class WithContext : public testing::Test {
protected:
  WithContext() { context.loadDialect<GkDialect, func::FuncDialect>(); }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  FrozenRewritePatternSet rules = getGraphRules(&context);
  std::string diagnostics;
  ScopedDiagnosticHandler handler{
      &context, [this](Diagnostic &diagnostic) { diagnostics += diagnostic.str() + "\n"; }};
};

class Proof : public WithContext, public testing::WithParamInterface<std::string> {
protected:
  /// The registry is the built-in one, but notes when an expander of the op declines.
  Proof() {
    for (StringRef opName : shipped().getOpNames())
      for (const Expander &expander : shipped().lookup(opName))
        registry.add(
            opName, expander.name,
            [&, opName](Operation *op, Emitter &emit) {
              Expansion expansion = expander.function(op, emit);
              if (opName == GetParam() && expansion.getRefusal())
                declined.insert(expander.name);
              return expansion;
            },
            expander.precedence);
    // The other targets lack a new primitive, unless an expander turns it into older ones.
    if (!isInPrimitivesGroup(GetParam()) && listChoices().back() == mergedAxesExpander &&
        listChoices().size() == 2)
      llvm::erase_if(targets, [](const Target &target) { return !target.isCpu(); });
    // No number of concats makes a size that depends on the data.
    if (llvm::any_of(casesOf(GetParam()), [](StringRef line) { return line.contains('?'); }))
      llvm::erase_if(targets,
                     [](const Target &target) { return target.getName() == "concat-only"; });
  }

  /// What is wrong with one expansion, if anything. An empty `expander` is the target's own choice.
  std::optional<std::string> findFault(const Instance &instance, ArrayRef<Array> expected,
                                       const Target &target, const std::string &expander) {
    ExpandOptions options{.target = target, .simplifier = &rules};
    if (!expander.empty())
      options.force[GetParam()] = expander;
    OwningOpRef<func::FuncOp> function = instance.function.get().clone();
    declined.clear();
    diagnostics.clear();
    if (failed(expand(*function, registry, options))) {
      // A forced expander has no fallback for a type that the target lacks. And no number of
      // concats makes a dynamic number of copies.
      bool isExcused = declined.contains(expander) ||
                       (!expander.empty() && target.getName().starts_with("npu") &&
                        StringRef(diagnostics).contains("does not run it on")) ||
                       (instance.isDynamic && target.getName() == "concat-only");
      return isExcused ? std::nullopt : std::optional(diagnostics);
    }
    if (failed(verify(*function)) || !diagnostics.empty())
      return diagnostics;
    FailureOr<SmallVector<Array>> results = interpret(*function, instance.inputs);
    if (failed(results))
      return diagnostics;
    for (auto [index, result, reference, type] :
         llvm::enumerate(*results, expected, function->getResultTypes())) {
      auto fault = findMismatch(result, reference, toleranceFor(instance, type, reference));
      if (!fault && instance.isExtreme)
        fault = findWrongZero(result, reference);
      if (fault)
        return llvm::formatv("result {0}: {1}", index, *fault);
    }
    if (!llvm::is_contained(expected.front().shape(), 0))
      proved.emplace(expander, target.getName());
    return std::nullopt;
  }

  void prove(StringRef line, int trial) {
    SCOPED_TRACE(llvm::formatv("trial {0} of: {1}", trial, line).str());
    Instance instance = instantiate(line, trial, context);
    ASSERT_TRUE(instance.function) << diagnostics;
    FailureOr<SmallVector<Array>> expected = interpret(*instance.function, instance.inputs);
    ASSERT_TRUE(succeeded(expected)) << diagnostics;
    for (const Target &target : targets)
      for (const std::string &expander : listChoices())
        if (auto fault = findFault(instance, *expected, target, expander))
          FAIL() << describe(instance, target, expander) << *fault;
  }

  static std::vector<std::string> listChoices() {
    std::vector<std::string> names{""};
    for (const Expander &expander : shipped().lookup(GetParam()))
      if (expander.precedence != Precedence::Alternative)
        names.push_back(expander.name);
    return names;
  }

  static std::string describe(const Instance &instance, const Target &target, StringRef expander) {
    std::string text = llvm::formatv("target '{0}', expander '{1}'\n{2}\n", target.getName(),
                                     expander, instance.function.get());
    for (auto [index, input] : llvm::enumerate(instance.inputs)) {
      Dense x = load(input);
      text += llvm::formatv("%arg{0} {1}:", index, interpreter::describe(x.shape()));
      for (int64_t i = 0; i < std::min<int64_t>(x.count(), 24); ++i)
        text += " " + describeElement(x, i);
      text += "\n";
    }
    return text;
  }

  ExpanderRegistry registry;
  /// Those that are written in gk's own ops.
  SmallVector<Target> targets = [] {
    SmallVector<Target> loaded;
    for (StringRef name : Target::getBuiltinNames())
      if (Target target = llvm::cantFail(loadTarget(name)); target.getProfile().format == "gk")
        loaded.push_back(target);
    return loaded;
  }();
  std::set<std::string> declined;
  /// The expanders and targets that gave some elements, and gave them right.
  std::set<std::pair<std::string, StringRef>> proved;
};

} // namespace

TEST_P(Proof, EveryExpanderMatchesTheDefinition) {
  ASSERT_FALSE(casesOf(GetParam()).empty())
      << "add a line for this op to test/Expand/Proof/Inputs/cases.txt";
  for (StringRef line : casesOf(GetParam()))
    for (int trial = 0; trial < trialCount; ++trial)
      ASSERT_NO_FATAL_FAILURE(prove(line, trial));
  for (const Target &target : targets)
    for (const std::string &expander : listChoices())
      EXPECT_TRUE(proved.contains({expander, target.getName()}))
          << "no case reaches expander '" << expander << "' under " << target.getName().str();
}

INSTANTIATE_TEST_SUITE_P(Registry, Proof,
                         testing::ValuesIn(llvm::to_vector_of<std::string>(shipped().getOpNames())),
                         [](const auto &info) {
                           return info.param.substr(info.param.find('.') + 1);
                         });

namespace {

/// A function of gradients.mlir takes dy and the inputs. It returns y and each input's gradient.
// NOLINTNEXTLINE(bugprone-random-generator-seed): tests must repeat.
class Gradients : public WithContext {
protected:
  static Array toArray(const Dense &x, Type type) { return store(x, getElementTypeOrSelf(type)); }

  static SmallVector<Array> call(func::FuncOp function, ArrayRef<Dense> values) {
    SmallVector<Array> inputs;
    for (auto [value, type] : llvm::zip_equal(values, function.getArgumentTypes()))
      inputs.push_back(toArray(value, type));
    FailureOr<SmallVector<Array>> results = interpret(function, inputs);
    if (failed(results))
      llvm::reportFatalInternalError("cannot interpret " + function.getName());
    return std::move(*results);
  }

  /// The derivative of sum(dy * y) by each element of one input, from central differences.
  static Dense differentiate(func::FuncOp function, ArrayRef<Dense> values, size_t input) {
    constexpr double step = 1e-5;
    Dense slopes(Kind::Real, values[input].shape());
    for (int64_t i = 0; i < slopes.count(); ++i) {
      auto lossAt = [&](double shift) {
        Dense nudge(Kind::Real, slopes.shape());
        nudge.data<double>()[i] = shift;
        SmallVector<Dense> moved(values);
        moved[input] = moved[input] + nudge;
        Dense terms = values.front() * load(call(function, moved).front());
        return *sum(terms.reshape(terms.count()), 0).data<double>();
      };
      slopes.data<double>()[i] = (lossAt(step) - lossAt(-step)) / (2 * step);
    }
    return slopes;
  }

  void check(func::FuncOp function) {
    SCOPED_TRACE(function.getName().str());
    SmallVector<Dense> values;
    for (Value argument : function.getArguments()) {
      Dense &x = values.emplace_back(Kind::Real, tensorType(argument).getShape());
      std::generate_n(x.data<double>(), x.count(),
                      [&] { return static_cast<double>(random()) * 0x1p-62 - 2; });
    }
    OwningOpRef<func::FuncOp> expanded = function.clone();
    ASSERT_TRUE(succeeded(expand(*expanded, shipped(), {.simplifier = &rules}))) << diagnostics;
    ASSERT_GE(function.getNumResults(), 2U);
    for (size_t input = 1; input < function.getNumResults(); ++input) {
      Array slopes =
          toArray(differentiate(function, values, input), function.getResultTypes()[input]);
      EXPECT_GT(largestFinite(slopes), 1e-3) << "input " << input << " has no effect";
      for (func::FuncOp form : {function, *expanded})
        EXPECT_EQ(findMismatch(call(form, values)[input], slopes, {1e-7, 1e-7}), std::nullopt)
            << "input " << input;
    }
  }

  std::mt19937_64 random;
};

} // namespace

TEST_F(Gradients, MatchFiniteDifferences) {
  auto module = parseSourceFile<ModuleOp>(GK_PROOF_DIR "/Inputs/gradients.mlir", &context);
  ASSERT_TRUE(module) << diagnostics;
  for (func::FuncOp function : module->getOps<func::FuncOp>())
    check(function);

  std::set<StringRef> used;
  module->walk([&](Operation *op) { used.insert(op->getName().getStringRef()); });
  for (StringRef name : shipped().getOpNames())
    EXPECT_TRUE(!name.ends_with("_grad") || used.contains(name))
        << name.str() << " needs a function in test/Expand/Proof/Inputs/gradients.mlir";
}
