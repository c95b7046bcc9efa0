// Checks the names in options, profiles and the registry against the ops that exist.

#include "Names.h"

#include "Dialect/Spelling.h"
#include "Expand/Target/Profile.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir;
using namespace gk;

// MLIR 22's getRegisteredOperationsByDialect misses ops, depending on which dialects are loaded.
SmallVector<RegisteredOperationName> gk::listDialectOps(MLIRContext &context, StringRef dialect) {
  return llvm::filter_to_vector(context.getRegisteredOperations(), [&](RegisteredOperationName op) {
    return op.getDialectNamespace() == dialect;
  });
}

/// The same for `gk.log_softmax`, `log_softmax` and `LogSoftmax`.
static std::string simplifyName(StringRef name) {
  name.consume_front("gk.");
  std::string letters = name.lower();
  llvm::erase(letters, '_');
  return letters;
}

namespace {

class NameChecker {
public:
  NameChecker(Operation *root, const ExpanderRegistry &registry) : root(root), registry(registry) {
    root->walk([&](Operation *op) { present.insert(getRegistryName(op)); });
  }

  LogicalResult check(const ExpandOptions &options) {
    for (const std::string &name : options.only)
      checkOp("in 'only'", name);
    for (const std::string &name : options.skip)
      checkOp("in 'skip'", name);
    for (const auto &[name, expander] : options.force) {
      checkExpanders("in 'force'", name, expander);
      if (options.leaves(name))
        fail("in 'force'", "'" + name + "' stays as it is, because of 'only' or 'skip'");
    }
    const Profile &profile = options.target.getProfile();
    // Any other format has checked its own names.
    for (const std::string &name : llvm::make_first_range(profile.rules))
      if (profile.format == "gk")
        checkOp(profile.source + ": in 'ops'", name, {primitivesGroup, elementwiseGroup});
    for (const auto &[name, expanders] : profile.preferred) {
      checkExpanders(profile.source + ": in 'prefer'", name, expanders);
      if (auto op = RegisteredOperationName::lookup(name, root->getContext());
          op && present.contains(name) && profile.alwaysRuns(*op))
        emitWarning(root->getLoc()) << profile.source << ": 'prefer/" << name
                                    << "' has no effect, since 'ops' says that the target runs it";
    }
    findStrayExpanders();
    return success(isValid);
  }

private:
  void fail(const Twine &place, const std::string &message) {
    if (std::exchange(isValid, false))
      emitError(root->getLoc()) << place << ": " << message;
  }

  void checkOp(const Twine &place, StringRef name, ArrayRef<StringRef> groups = {}) {
    MLIRContext *context = root->getContext();
    if (llvm::is_contained(groups, name) || !registry.lookup(name).empty() ||
        present.contains(name) || RegisteredOperationName::lookup(name, context))
      return;
    // The ops of a dialect that is not loaded are unknown, and another graph may have them.
    auto [dialect, rest] = name.split('.');
    if (!rest.empty() && !context->getLoadedDialect(dialect) &&
        dialect.edit_distance_insensitive("gk") > 1)
      return;
    SmallVector<StringRef> valid = registry.getOpNames();
    llvm::append_range(valid, groups);
    llvm::append_range(valid, present);
    for (RegisteredOperationName op : listDialectOps(*context, "gk"))
      valid.push_back(op.getStringRef());
    fail(place, describeUnknown("op", name, valid));
  }

  void checkExpanders(const Twine &place, StringRef opName, ArrayRef<std::string> names) {
    checkOp(place, opName);
    SmallVector<StringRef> valid;
    for (const Expander &expander : registry.lookup(opName))
      valid.push_back(expander.name);
    for (const std::string &name : names)
      if (!llvm::is_contained(valid, name))
        fail(place + ", for '" + opName + "'", describeUnknown("expander", name, valid));
  }

  /// A library may serve other graphs too, so only a near miss of an op of this one is suspect.
  void findStrayExpanders() {
    llvm::StringMap<StringRef> bySpelling;
    for (StringRef name : present)
      bySpelling[simplifyName(name)] = name;
    for (StringRef name : registry.getOpNames())
      if (StringRef meant = bySpelling.lookup(simplifyName(name));
          !meant.empty() && !present.contains(name) && !name.starts_with("gk."))
        emitWarning(root->getLoc())
            << "expander '" << registry.lookup(name).front().name << "' is for '" << name
            << "', but the graph's op is '" << meant << "'";
  }

  Operation *root;
  llvm::SetVector<StringRef> present;
  const ExpanderRegistry &registry;
  bool isValid = true;
};

} // namespace

LogicalResult gk::checkNames(Operation *root, const ExpanderRegistry &registry,
                             const ExpandOptions &options) {
  return NameChecker(root, registry).check(options);
}
