// What a rule builds nodes with. The same rule judges an op and writes it.

#ifndef GK_LIB_TRANSLATE_ONNXWRITER_WRITER_H
#define GK_LIB_TRANSLATE_ONNXWRITER_WRITER_H

#include "Expand/Target/Format.h"
#include "Graph.h"
#include "Schemas.h"
#include "gk/Dialect/Shapes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace gk::onnx_export {

/// The key of a profile's `ops` that stands for every op of its opset.
inline constexpr llvm::StringLiteral standardGroup = "standard";

/// An attribute or a constant input, whichever the opset makes it. If the opset has neither, the
/// node cannot be written, unless the value is a flag that is off, or steps or dilations of 1.
struct Setting {
  Setting(llvm::StringRef name, std::integral auto number)
      : name(name), value(static_cast<int64_t>(number)) {}
  Setting(llvm::StringRef name, double number) : name(name), value(number) {}
  Setting(llvm::StringRef name, llvm::StringRef word) : name(name), value(word) {}
  Setting(llvm::StringRef name, ShapeRef list) : name(name), value(Shape(list)) {}
  /// It may be null, and only an input may be computed.
  Setting(llvm::StringRef name, Wire *tensor) : name(name), value(tensor) {}

  llvm::StringRef name;
  std::variant<int64_t, double, llvm::StringRef, Shape, Wire *> value;
};
using Settings = llvm::SmallVector<Setting, 0>;
using Wires = llvm::SmallVector<Wire *, 3>;

class Writer;
/// One way to write an op. It returns the first result, and binds any others.
using Rule = std::function<Wire *(mlir::Operation *, Writer &)>;

/// For each op, its rules. The first one whose nodes the profile accepts is used.
class Rules {
public:
  /// For the op that its first parameter names.
  template <typename Function>
  void add(Function rule) {
    using Op = typename llvm::function_traits<Function>::template arg_t<0>;
    add(Op::getOperationName(),
        [rule](mlir::Operation *op, Writer &out) { return rule(llvm::cast<Op>(op), out); });
  }
  void add(llvm::StringRef op, Rule rule) { rules[op].push_back(std::move(rule)); }
  llvm::ArrayRef<Rule> lookup(llvm::StringRef op) const;

private:
  llvm::StringMap<std::vector<Rule>> rules;
};

class Writer {
public:
  /// A *rehearsal* judges one op, and takes the results of other ops on tensors as given. With
  /// a `host`, only the functions that are called obey `target`.
  Writer(const Rules &rules, const Profile &target, bool isRehearsal, const Profile *host = nullptr)
      : rules(rules), target(target), profile(host ? host : &target), isRehearsal(isRehearsal) {}

  /// The best rule for `op`, which may be null, and the profile's verdict on it.
  std::pair<const Rule *, Verdict> choose(mlir::Operation *op) const;
  /// Writes the ops of a block whose arguments are bound. An illegal op gets an error.
  void write(mlir::Block &block);
  /// Makes `model` the graph of a function of one block.
  void write(mlir::func::FuncOp function);
  /// Writes the callee's ops in the call's place. What crosses keeps the callee's names.
  void writeCall(mlir::func::CallOp call);
  /// Lets a region be written again.
  void forget(mlir::Region &region);
  /// Makes a graph whose inputs stand for nothing yet, and whose outputs `fill` returns.
  Graph nest(llvm::ArrayRef<mlir::RankedTensorType> inputs,
             llvm::function_ref<Wires(llvm::ArrayRef<Wire *>)> fill);
  bool isRehearsing() const { return isRehearsal; }
  bool hasFailed() const { return !verdict.isLegal(); }

  /// A size or a condition is a tensor of shape (1). A null value gives null.
  Wire *operator[](mlir::Value value);
  Wires operator[](mlir::ValueRange values);
  void bind(mlir::ValueRange values, llvm::ArrayRef<Wire *> wires);
  static mlir::RankedTensorType getWireType(mlir::Type type);

  Wire *addWire(const Wire &wire) { return &model.wires.emplace_back(wire); }
  Wire *constant(mlir::ElementsAttr data, ShapeRef shape);
  Wire *integers(ShapeRef values);
  /// A constant of one element, or of that many equal ones.
  Wire *fill(double value, mlir::Type element, ShapeRef shape = {});
  /// A constant only gets another shape. A dynamic size must stay at its place.
  Wire *reshape(Wire *x, ShapeRef shape);

  /// A node whose output has the type of the op's first result.
  Wire *emit(llvm::StringRef op, Wires inputs, const Settings &settings = {});
  Wire *emit(llvm::StringRef op, Wires inputs, mlir::RankedTensorType type,
             const Settings &settings = {});
  /// A node with an output for each of `types`.
  Wires emit(Node node, mlir::TypeRange types, const Settings &settings = {});
  /// Gives up this rule, and returns null.
  Wire *refuse(const llvm::Twine &reason);
  /// The same, where the rule is for a special case, so that the reason is of no interest.
  Wire *decline() { return refuse(""); }
  /// Notes that the nodes broadcast this operand themselves.
  void absorb(mlir::Value operand) { verdict.absorbed.push_back(operand); }

  int64_t getOpset() const { return profile->opset; }
  /// The profile's entry, if the op is in the opset and the target runs it.
  const OpRule *findRule(llvm::StringRef op) const;
  const Limit *findLimit(llvm::StringRef op, llvm::StringRef setting) const;
  mlir::MLIRContext *getContext() const { return current->getContext(); }

  Model model;

private:
  void apply(const Rule &rule, mlir::Operation *op);
  void writeOp(mlir::Operation *op);
  void spellAxes(const Node &node, Setting &setting) const;
  void place(Node &node, const Schema &schema, Setting setting);
  void checkTypes(const Node &node, const Schema &schema);
  FormatNode describe(const Node &node, const Schema *schema) const;

  const Rules &rules;
  const Profile &target;
  /// That of the function that is being written.
  const Profile *profile;
  bool isRehearsal;
  Verdict verdict;
  mlir::Operation *current = nullptr;
  Graph *graph = &model.graph;
  llvm::DenseMap<mlir::Value, Wire *> wires;
  /// Each constant is one wire, and each computation one node of its graph.
  llvm::DenseMap<std::pair<mlir::Attribute, mlir::Type>, Wire *> constants;
  std::map<std::tuple<std::string, Wires, size_t, const void *>, Wires> computed;
};

} // namespace gk::onnx_export

#endif // GK_LIB_TRANSLATE_ONNXWRITER_WRITER_H
