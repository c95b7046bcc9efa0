// Runs the expanders that only targets use against the interpreter: each one alone, and then in the
// chains that the search finds for sparse profiles.

#include "Expand/Draft.h"
#include "Expand/Expand.h"
#include "Expand/Legalize.h"
#include "Instance.h"
#include "Interpreter/Compare.h"
#include "Interpreter/Interpreter.h"
#include "Transforms/Constants/Fold.h"
#include "Transforms/Rules.h"

#include "mlir/IR/Verifier.h"
#include "llvm/Support/FormatVariadic.h"

#include <gtest/gtest.h>

using namespace mlir;
using namespace gk;
using namespace gk::test;

namespace {

class WithAlternatives : public testing::TestWithParam<std::string> {
protected:
  WithAlternatives() { context.loadDialect<GkDialect, func::FuncDialect>(); }

  static SmallVector<std::string> listCases(StringRef opName) {
    SmallVector<std::string> lines = readCases("cases.txt", opName);
    lines.append(readCases("alternatives.txt", opName));
    return lines;
  }

  /// For a profile in Inputs. The interpreter computes the constants.
  ExpandOptions getOptions(StringRef profile) {
    auto fold = [](Operation *root, function_ref<bool(Operation *)> stays) {
      auto evaluate = [](ModuleOp module) -> llvm::Expected<SmallVector<Array>> {
        return *interpret(*module.getOps<func::FuncOp>().begin(), {});
      };
      return foldConstants(root, evaluate, {.stays = stays});
    };
    std::string file = (GK_PROOF_DIR "/Inputs/" + profile + ".json").str();
    return {.target = llvm::cantFail(Target::load(file)), .simplifier = &rules, .fold = fold};
  }

  /// Each step may round to the type of the result, or to one whose `unit` is larger.
  void compare(const Instance &instance, func::FuncOp expanded, double error, double unit = 0) {
    ASSERT_TRUE(succeeded(verify(expanded))) << diagnostics;
    auto expected = interpret(*instance.function, instance.inputs);
    auto results = interpret(expanded, instance.inputs);
    ASSERT_TRUE(succeeded(expected) && succeeded(results)) << diagnostics;
    for (auto [result, reference, type] :
         llvm::zip_equal(*results, *expected, expanded.getResultTypes())) {
      double own = epsilonOf(type);
      for (Type operand : expanded.getArgumentTypes())
        own = own == 0 ? 0 : std::max({own, unit, epsilonOf(operand)});
      double slack = own == 0 ? 0 : error + (own > 0x1p-23 ? 8 : 64) * own;
      double scale = instance.isExtreme ? 1 : std::max(1.0, largestFinite(reference));
      EXPECT_EQ(findMismatch(result, reference, {slack, slack * scale}), std::nullopt)
          << llvm::formatv("{0}\n{1}", instance.function.get(), expanded).str();
    }
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  FrozenRewritePatternSet rules = getGraphRules(&context);
  std::string diagnostics;
  ScopedDiagnosticHandler handler{
      &context, [this](Diagnostic &diagnostic) { diagnostics += diagnostic.str() + "\n"; }};
};

using Alternative = WithAlternatives;
using SparseTarget = WithAlternatives;

const ExpanderRegistry &getBuiltin() {
  static const ExpanderRegistry registry = ExpanderRegistry::builtin();
  return registry;
}

/// As "op expander". Those that need a target's types are left to the sparse profiles.
std::vector<std::string> listAlternatives() {
  std::vector<std::string> names;
  for (StringRef opName : getBuiltin().getOpNames())
    for (const Expander &expander : getBuiltin().lookup(opName))
      if (expander.precedence == Precedence::Alternative &&
          !llvm::is_contained<StringRef>({"retyped", "carriers", "at-argument"}, expander.name))
        names.push_back((opName + " " + expander.name).str());
  return names;
}

/// As "profile op".
std::vector<std::string> listPromises() {
  std::vector<std::string> promises;
  for (StringRef line : readCases("alternatives.txt", "target")) {
    auto [profile, opNames] = line.split(' ').second.split(' ');
    for (StringRef opName : llvm::split(opNames, ' '))
      promises.push_back((profile + " gk." + opName).str());
  }
  return promises;
}

std::string nameTest(const testing::TestParamInfo<std::string> &info) {
  std::string name = info.param;
  name.erase(name.find("gk."), 3);
  std::ranges::replace_if(name, [](char letter) { return !llvm::isAlnum(letter); }, '_');
  return name;
}

/// The case with moderate numbers.
std::string tame(std::string line) {
  for (StringRef kind : {"{extreme}", "{logits}", "{offset}"})
    for (size_t place = 0; (place = line.find(kind)) != std::string::npos;)
      line.erase(place, kind.size());
  return line;
}

} // namespace

// Only a last resort is spared NaN, infinities and the ends of the range.
TEST_P(Alternative, MatchesTheDefinition) {
  auto [opName, name] = StringRef(GetParam()).split(' ');
  ArrayRef<Expander> expanders = getBuiltin().lookup(opName);
  const Expander &expander = *std::ranges::find(expanders, name.str(), &Expander::name);
  std::optional<Expansion> last;
  Expander observed{name.str(), [&](Operation *op, Emitter &emit) {
                      return last.emplace(expander.function(op, emit));
                    }};
  int proved = 0;
  for (const std::string &line : listCases(opName))
    for (int trial = 0; trial < trialCount && !HasFailure(); ++trial)
      for (const std::string &text : {line, tame(line)}) {
        Instance instance = instantiate(text, trial, context);
        ASSERT_TRUE(instance.function) << text << diagnostics;
        OwningOpRef<func::FuncOp> function = instance.function->clone();
        Operation *op = function->front().back().getPrevNode();
        Draft draft;
        std::optional<gk::Refusal> refusal = draft.build(op, observed, {.maxError = INFINITY});
        if (last->getRefusal())
          break;
        if (!last->getCaveat().empty() && (instance.isAwkward || text != tame(line)))
          continue;
        SCOPED_TRACE(llvm::formatv("trial {0} of: {1}", trial, text).str());
        ASSERT_FALSE(refusal) << refusal->reason;
        draft.replace(op);
        compare(instance, *function, last->getError().value_or(0));
        ++proved;
        break;
      }
  EXPECT_GT(proved, 0) << "add a line that it takes to test/Expand/Proof/Inputs/alternatives.txt";
}

INSTANTIATE_TEST_SUITE_P(Registry, Alternative, testing::ValuesIn(listAlternatives()), nameTest);

// The first instance of the first case, which has 32-bit elements, must become legal. Others may
// stay illegal, but must not become wrong.
TEST_P(SparseTarget, IsReachedAndRight) {
  auto [profile, opName] = StringRef(GetParam()).split(' ');
  ExpandOptions options = getOptions(profile);
  Profile limits = options.target.getProfile();
  limits.fallsBack = true;
  options.target = options.target.withProfile(limits);
  bool isFirst = true;
  for (const std::string &line : listCases(opName))
    for (int trial : {0, 1, 2}) {
      SCOPED_TRACE(llvm::formatv("trial {0} of: {1}", trial, line).str());
      Instance instance = instantiate(tame(line), trial, context);
      auto isFloat = [](Type type) { return epsilonOf(type) > 0; };
      if (instance.isAwkward && llvm::any_of(instance.function->getArgumentTypes(), isFloat))
        continue;
      OwningOpRef<func::FuncOp> function = instance.function->clone();
      ASSERT_TRUE(legalize(*function, getBuiltin(), options).empty());
      if (std::exchange(isFirst, false))
        function->walk([](Operation *op) {
          EXPECT_FALSE(op->hasAttr(GkDialect::fallbackAttr)) << op->getName().getStringRef().str();
        });
      compare(instance, *function, 4 * limits.maxError.value_or(0),
              limits.computesNarrow() ? 0x1p-10 : 0);
    }
}

INSTANTIATE_TEST_SUITE_P(Registry, SparseTarget, testing::ValuesIn(listPromises()), nameTest);

using HalfTarget = WithAlternatives;

TEST_P(HalfTarget, DoesNotOverflow) {
  Instance instance = instantiate(StringRef(GetParam()).split(' ').second, /*trial=*/0, context);
  ASSERT_TRUE(instance.function) << diagnostics;
  OwningOpRef<func::FuncOp> function = instance.function->clone();
  ASSERT_TRUE(succeeded(expand(*function, getBuiltin(), getOptions("halves")))) << diagnostics;
  function->walk([](Operation *op) {
    for (Value result : op->getResults())
      EXPECT_FALSE(getElementTypeOrSelf(result).isF32()) << op->getName().getStringRef().str();
  });
  compare(instance, *function, 0);
}

INSTANTIATE_TEST_SUITE_P(Cases, HalfTarget,
                         testing::ValuesIn(readCases("alternatives.txt", "half")));
