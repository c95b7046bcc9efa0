// One op of a file being imported, as the rule that rewrites it sees it.

#ifndef GK_LIB_TRANSLATE_SOURCEOP_H
#define GK_LIB_TRANSLATE_SOURCEOP_H

#include "Dialect/Limits.h"
#include "gk/Dialect/Composite.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

namespace gk {

/// What a rule yields: a tensor for each result of the op.
struct Results : llvm::SmallVector<Tensor, 3> {
  using SmallVector::SmallVector;
  Results(Tensor only) : SmallVector({only}) {}
  Results(SmallVector tensors) : SmallVector(std::move(tensors)) {}
};

/// The operands and attributes of a source op, and the builder that its rule emits into.
///
/// As in the builder, a mistake sets the error and yields a placeholder. Formats moved many
/// attributes into operands as they aged, so the accessors take either: an attribute, or else the
/// operand that has that name in the signature.
///
/// The accessors record what they read, so that `checkConsumed` can refuse the rest.
class SourceOp {
public:
  /// Emits at the end of `block`. Errors call the op by its `kind` and its location's name.
  SourceOp(mlir::Block &block, llvm::StringRef kind, mlir::NameLoc location,
           mlir::DictionaryAttr attributes);
  SourceOp(const SourceOp &) = delete;
  SourceOp &operator=(const SourceOp &) = delete;
  virtual ~SourceOp() = default;

  Builder emit;
  /// An absent operand is a null tensor.
  llvm::SmallVector<Tensor> operands;
  mlir::DictionaryAttr attributes;

  /// Names the operands, as in "x axis? rest...", and checks that those required are there.
  bool matchSignature(llvm::StringRef signature);
  /// A null tensor if there is no such operand.
  Tensor operator[](size_t position) const;
  Tensor getOperand(llvm::StringRef name) const;

  /// Consumes nothing.
  bool has(llvm::StringRef name) const;
  /// Null if the attribute is absent. One of another kind is a mistake.
  template <typename Attr>
  Attr getAttribute(llvm::StringRef name) {
    mlir::Attribute attribute = attributes.get(name);
    consumedAttributes.insert(name);
    if (attribute && !llvm::isa<Attr>(attribute))
      refuse("'{0}' is of the wrong kind", name);
    return llvm::dyn_cast_if_present<Attr>(attribute);
  }
  // Without a fallback, a missing attribute is a mistake.
  int64_t getInt(llvm::StringRef name, std::optional<int64_t> fallback = {});
  double getReal(llvm::StringRef name, std::optional<double> fallback = {});
  bool getFlag(llvm::StringRef name, bool fallback = false) { return getInt(name, fallback) != 0; }
  llvm::StringRef getString(llvm::StringRef name, llvm::StringRef fallback);
  /// One integer counts as a list.
  Shape getInts(llvm::StringRef name);
  Shape getInts(llvm::StringRef name, ShapeRef fallback);
  llvm::SmallVector<double> getReals(llvm::StringRef name);
  /// A list that an operand may give at run time.
  Sizes getSizes(llvm::StringRef name);
  /// An axis in [0, rank), or nothing.
  std::optional<int64_t> getAxis(llvm::StringRef name, int64_t rank,
                                 std::optional<int64_t> fallback = {});
  /// The operand, or else the attribute as a scalar that loses nothing beside the first operand.
  Tensor getCoefficient(llvm::StringRef name, std::optional<double> fallback = {});

  /// The elements of `tensor`, or null unless they are known now.
  virtual mlir::DenseElementsAttr getConstant(Tensor tensor);
  /// The elements of a small integer tensor.
  virtual Sizes readSizes(Tensor tensor);

  /// Declares that these attributes, or operands, have no effect on the results.
  void ignore(llvm::ArrayRef<llvm::StringRef> names);
  /// Refuses an attribute or an operand that the rule, which yielded `results`, did not consume. An
  /// operand also counts as consumed if it is a result, or if an emitted op takes it.
  void checkConsumed(llvm::ArrayRef<Tensor> results);

  llvm::StringRef getKind() const { return kind; }
  bool hasFailed() const { return !emit.getError().empty(); }
  template <typename... Args>
  Results refuse(const char *format, const Args &...args) {
    emit.fail(llvm::formatv(format, args...));
    return {};
  }
  /// Verifies what has been emitted. If there was any mistake, reports the first.
  mlir::LogicalResult finish();

  /// Creates a composite op whose results have these element types.
  template <typename Op, typename... Args>
  Results create(llvm::ArrayRef<mlir::Type> elements, const Args &...args) {
    return createComposite<Op>(emit, elements, unwrap(args)...);
  }
  /// The same for an op that takes any number of tensors, and no attribute.
  template <typename Op>
  Results createFrom(llvm::ArrayRef<mlir::Type> elements, llvm::ArrayRef<Tensor> tensors) {
    return createComposite<Op>(emit, elements, mlir::ValueRange(getValues(tensors)),
                               llvm::ArrayRef<mlir::NamedAttribute>());
  }
  /// Creates an elementwise primitive on `tensors`, which broadcast.
  template <typename Op>
  Tensor createElementwise(llvm::ArrayRef<Tensor> tensors) {
    llvm::SmallVector<Tensor, 3> x = broadcastAlike(tensors);
    return emit.create<Op>(mlir::TypeRange(x[0].getType()), mlir::ValueRange(getValues(x)),
                           llvm::ArrayRef<mlir::NamedAttribute>());
  }
  /// Creates the `gk.opaque` that leaves this op to the registry, with all that it has.
  Results createOpaque(llvm::StringRef name, llvm::ArrayRef<mlir::Type> types);

  mlir::Type getIntegerType(unsigned width) { return emit.getOpBuilder().getIntegerType(width); }

  static llvm::SmallVector<mlir::Value> getValues(llvm::ArrayRef<Tensor> tensors);

private:
  static mlir::Value unwrap(const Tensor &tensor) { return tensor.getValue(); }
  template <typename T>
  static const T &unwrap(const T &other) {
    return other; // NOLINT(bugprone-return-const-ref-from-parameter): used within one expression.
  }

  llvm::SmallVector<Tensor, 3> broadcastAlike(llvm::ArrayRef<Tensor> tensors);
  llvm::SmallVector<mlir::Attribute> getNumbers(llvm::StringRef name);
  bool hasOperand(size_t position) const {
    return position < operands.size() && operands[position];
  }
  /// Past every operand, for a name that the signature lacks.
  size_t findPosition(llvm::StringRef name) const;
  /// The ops of the block that follow `last`, which is null for all.
  llvm::iterator_range<mlir::Block::iterator> getOpsAfter(mlir::Operation *last) const;

  mlir::Block &block;
  std::string kind;
  /// The last op that this one did not emit, or null.
  mlir::Operation *previous;
  /// The last op that has been verified, or null.
  mlir::Operation *verified;
  llvm::SmallVector<llvm::StringRef> operandNames;
  bool isVariadic = false;
  llvm::StringSet<> consumedAttributes;
  mutable llvm::SmallDenseSet<size_t, 8> consumedOperands;
};

/// `x` in the shape `target`, one of whose sizes may be -1 for whatever remains.
Tensor reshapeInferring(Tensor x, Sizes target);

/// The name of the input or the source op that gave `value`.
llvm::StringRef getSourceName(mlir::Value value);

/// The `index` value of each name that a format gives a dynamic size.
using Symbols = llvm::StringMap<mlir::Value>;

/// Gives one size, checked at run time, to the axes of `inputs` that share a name. An empty name is
/// none. The inputs are replaced by views that have those sizes.
Symbols tieSizes(Builder &emit, llvm::MutableArrayRef<mlir::Value> inputs,
                 llvm::ArrayRef<std::vector<std::string>> names);

/// `x`, with f16 and bf16 lifted to f32.
inline Tensor widen(Tensor x) { return x.getBuilder().widen(x.getValue()); }

/// `x` with axes of size 1 in front, if it has fewer than `rank`.
Tensor raiseRank(Tensor x, int64_t rank);

/// `x` combined along `axes`, which are dropped unless `keepsAxes`.
Tensor reduceAxes(Combiner combiner, Tensor x, const Axes &axes, bool keepsAxes);

/// Returns `results` from the function, gives it its type and attributes, and erases the ops that
/// nothing reads, such as the constants that became attributes.
void finishFunction(mlir::func::FuncOp function, mlir::ValueRange results,
                    llvm::ArrayRef<mlir::DictionaryAttr> argumentAttrs,
                    llvm::ArrayRef<mlir::DictionaryAttr> resultAttrs);

/// A signature as a line of the manual: "x, axis?" in code type.
std::string formatSignature(llvm::StringRef signature);

/// The one wording for a name in a message: quoted, on one line, and not too long.
std::string quote(llvm::StringRef name);

} // namespace gk

#endif // GK_LIB_TRANSLATE_SOURCEOP_H
