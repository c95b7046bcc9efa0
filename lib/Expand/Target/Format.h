// What a writer tells the search: the nodes that it would emit for an op.

#ifndef GK_LIB_EXPAND_TARGET_FORMAT_H
#define GK_LIB_EXPAND_TARGET_FORMAT_H

#include "Profile.h"

#include "llvm/Support/Error.h"

namespace gk {

/// One op of a format, as far as a profile can limit it. Names are the format's.
struct FormatNode {
  /// An input or an output. Only inputs need names.
  struct Port {
    std::string name;
    mlir::RankedTensorType type;
    bool isConstant = false;
  };
  /// An attribute, or an input whose values are known. One that is left out has its default here.
  struct Setting {
    std::string name;
    /// See `Violation::role`.
    std::string role;
    std::vector<Literal> values;
  };

  std::string op;
  llvm::SmallVector<Port, 4> tensors;
  llvm::SmallVector<Setting, 4> settings;
  /// The rank that axes count in, so that they match in either sign.
  int64_t rank = 0;
};

/// Whether a target takes the nodes that an op is written as.
struct Verdict {
  static Verdict unwritable(const llvm::Twine &reason);

  /// Counts one more node, and notes all that `profile` has against it.
  void add(const FormatNode &node, const Profile &profile);
  /// The same, by a rule that may be null.
  void add(const FormatNode &node, const OpRule *rule);
  bool isLegal() const { return violations.empty(); }

  std::vector<Violation> violations;
  /// The operands whose `gk.broadcast_to` the nodes do themselves, so that it is not read.
  llvm::SmallVector<mlir::Value, 2> absorbed;
  int64_t nodeCount = 0;
  /// Whether the profile demands that one of the inputs is constant.
  bool needsConstant = false;
};

class Format {
public:
  virtual ~Format() = default;

  /// What a profile's key `format` says.
  virtual llvm::StringRef getName() const = 0;
  /// Fails on a version, op, input or attribute that the format does not have.
  virtual llvm::Error check(const Profile &profile) const = 0;
  /// A warning for each entry that can never apply.
  virtual std::vector<std::string> findIdleEntries(const Profile &profile) const { return {}; }
  /// Judges an op that takes or gives tensors, but not the ops nested in it, and changes nothing.
  /// An operand that `isConstant` counts as a constant, although its data may come only later.
  virtual Verdict judge(mlir::Operation *op, const Profile &profile) const = 0;
};

/// The axis in the sign that `limit` is written in.
int64_t spellAxis(const Limit &limit, int64_t axis, int64_t rank);

/// For `Format::check`: fails if the rule of `op` names an input or an attribute that it lacks.
llvm::Error checkSubjects(llvm::StringRef op, const OpRule &rule,
                          llvm::ArrayRef<llvm::StringRef> inputs,
                          llvm::ArrayRef<llvm::StringRef> attributes);

/// Whether `op` casts or reshapes an argument or a result of its function. The host does that, so
/// in version 2 it is legal if only the format can say it.
bool isAtBoundary(mlir::Operation *op);

/// Marks the op that holds a draft's result, if that will be a result of the function.
inline constexpr llvm::StringLiteral returnsAttr = "gk.returns";
/// Whether `value` is a result of its function, or will be.
bool isFunctionResult(mlir::Value value);

} // namespace gk

#endif // GK_LIB_EXPAND_TARGET_FORMAT_H
