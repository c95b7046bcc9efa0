// Checks a profile's names against TOSA's, and applies the rules to single ops or whole functions.

#include "Conversion/Tosa.h"

#include "Build.h"
#include "Families.h"
#include "Schemas.h"

#include "Dialect/Fallback.h"
#include "Dialect/Origin.h"
#include "Dialect/Spelling.h"
#include "gk/Dialect/Ops.h"
#include "gk/Expand/Registry.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;

namespace gk::tosa_export {
namespace {

const Rules &getRules() {
  static const Rules rules = [] {
    Rules all;
    for (auto list : {listElementwiseRules, listLayerRules, listShapeRules})
      for (auto &[op, rule] : list())
        all[op] = std::move(rule);
    return all;
  }();
  return rules;
}

class TosaFormat : public Format {
public:
  StringRef getName() const override { return "tosa"; }

  llvm::Error check(const Profile &profile) const override {
    if (profile.opset > 1)
      return llvm::createStringError("the format 'tosa' has only the 'opset' 1");
    auto known =
        llvm::map_to_vector(getSchemas(), [](const Schema &row) -> StringRef { return row.op; });
    for (const auto &[op, rule] : profile.rules) {
      const Schema *schema = findSchema(op);
      auto [domain, name] = StringRef(op).split('.');
      if (!schema && (name.empty() || domain == "tosa" || domain == "gk"))
        return llvm::createStringError("in 'ops': " + describeUnknown("TOSA op", op, known));
      if (!schema)
        continue;
      SmallVector<StringRef> attributes = schema->listAttributes();
      if (schema->inputs.contains("weight"))
        attributes.push_back("kernel");
      if (llvm::Error error = checkSubjects(op, rule, schema->listInputs(), attributes))
        return error;
    }
    return llvm::Error::success();
  }

  Verdict judge(Operation *op, const Profile &profile) const override {
    return isa<func::CallOp>(op) ? Verdict()
                                 : Writer(op->getContext(), profile).write(op, getRules());
  }
};

/// Whether `op` stays as it is, among TOSA's ops.
bool stays(Operation *op) {
  return isa<func::CallOp, func::ReturnOp>(op) || isForFallback(op) ||
         (isa<BroadcastToOp>(op) && llvm::any_of(op->getUsers(), isForFallback)) ||
         (!op->hasTrait<OpTrait::ConstantLike>() &&
          llvm::none_of(op->getResultTypes(), llvm::IsaPred<TensorType>));
}

LogicalResult refuseOp(Operation *op, const Verdict &verdict, const Profile &profile) {
  InFlightDiagnostic error = emitError(getSourceLocation(op));
  error << "cannot write '" << getRegistryName(op) << "' for target '" << profile.name
        << "': " << verdict.violations.front().describe();
  error.attachNote() << "--gk-expand with this target makes a graph legal";
  return error;
}

LogicalResult convertBlock(Block &block, const Profile &profile) {
  Writer out(block.getParentOp()->getContext(), profile);
  DenseSet<Value> written;
  SmallVector<Operation *> replaced;
  for (Operation &op : block) {
    if (stays(&op)) {
      OpBuilder ir(&op);
      WalkResult outcome = op.walk([&](Operation *user) {
        for (OpOperand &operand : user->getOpOperands())
          if (written.contains(operand.get())) {
            Value value = build(ir, out.graph, out[operand.get()]);
            if (!value)
              return WalkResult::interrupt();
            operand.set(value);
          }
        return WalkResult::advance();
      });
      if (outcome.wasInterrupted())
        return failure();
      continue;
    }
    replaced.push_back(&op);
    if (op.hasTrait<OpTrait::ConstantLike>()) {
      if (isa<RankedTensorType>(op.getResult(0).getType()))
        written.insert(op.getResult(0));
      continue;
    }
    auto isAbsorbedBy = [&](Operation *user) {
      return llvm::is_contained(getTosaFormat().judge(user, profile).absorbed, op.getResult(0));
    };
    if (isa<BroadcastToOp>(op) && llvm::all_of(op.getUsers(), isAbsorbedBy))
      continue;
    Verdict verdict = out.write(&op, getRules());
    if (isAtBoundary(&op))
      llvm::erase_if(verdict.violations,
                     [](const Violation &broken) { return broken.kind != Violation::Unwritable; });
    if (!verdict.isLegal())
      return refuseOp(&op, verdict, profile);
    written.insert_range(op.getResults());
  }
  for (Operation *op : llvm::reverse(replaced))
    if (op->use_empty())
      op->erase();
  return success();
}

} // namespace
} // namespace gk::tosa_export

const gk::Format &gk::getTosaFormat() {
  static const tosa_export::TosaFormat format;
  return format;
}

LogicalResult gk::convertToTosa(ModuleOp module, const Profile &profile) {
  tosa_export::loadDialect(module.getContext());
  for (func::FuncOp function : module.getOps<func::FuncOp>()) {
    if (function.isExternal())
      continue;
    if (!function.getBody().hasOneBlock())
      return function.emitError("cannot write TOSA: the function must be one block");
    if (failed(tosa_export::convertBlock(function.front(), profile)))
      return failure();
  }
  tosa_export::attachEnvironment(module, profile);
  return success();
}

void gk::addTosaDialect(DialectRegistry &registry) { tosa_export::addDialect(registry); }
