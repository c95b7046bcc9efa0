// A random graph under construction, and the steps that grow it.

#ifndef GK_TEST_FUZZ_GRAPH_H
#define GK_TEST_FUZZ_GRAPH_H

#include "Case.h"
#include "Recipe.h"
#include "gk/Dialect/Builder.h"

namespace gk::test {

constexpr int64_t maxRank = 5;

/// A tensor, with the sizes that it will have in the call.
struct Node : Tensor {
  Node() = default;
  Node(Tensor tensor, ShapeRef shape) : Tensor(tensor), shape(shape) {}

  /// What it takes of a budget. An empty axis counts as 1, since a reduction can leave the others.
  int64_t count() const {
    return llvm::product_of(
        llvm::map_range(shape, [](int64_t size) { return std::max<int64_t>(size, 1); }));
  }
  bool isFloat() const { return getElementType().isFloat(); }
  bool isBool() const { return getElementType().isInteger(1); }

  Shape shape;
};

class Graph {
public:
  Graph(Choices &settings, mlir::func::FuncOp function);

  /// Adds the step's value.
  void grow(Step &step);
  /// Returns the values that were chosen for it, and all that nothing uses.
  void finish();

  // What steps are written in. All of it draws on the current step's choices.
  Choices &choose() { return *choices; }
  Builder &getBuilder() { return builder; }
  bool mayLoop() const { return isDynamic; }
  /// One of the few sizes that the whole graph shares, so that shapes often agree.
  int64_t chooseSize();
  /// Such a size, lowered until `count` times as many elements are affordable.
  int64_t chooseSizeTimes(int64_t count);
  Shape chooseShape();
  mlir::Type chooseElement();
  /// `size`, as a number, or as a value that the call reads from an argument or computes.
  Size chooseForm(int64_t size);

  Node addArgument(ShapeRef shape, mlir::Type element, std::optional<Data> data = {});
  /// An earlier value, a new argument, a constant or an iota.
  Node makeOperand(ShapeRef shape, mlir::Type element);
  /// An operand of the element type of `x`, in a shape that broadcasts with it.
  Node makePartner(const Node &x);
  Node makeIndices(ShapeRef shape, int64_t limit);
  /// `x` if every right implementation gives it the same values, and else an argument like it.
  Node exact(const Node &x);
  /// `x` with other elements. Only an exact value becomes an integer.
  Node convert(const Node &x, mlir::Type element);

private:
  std::optional<Node> findEarlier(llvm::function_ref<bool(const Node &)> fits);
  Node makeConstant(ShapeRef shape, mlir::Type element);
  Data chooseData();
  void chooseResults(const Node &x);
  void eraseUnused();

  struct Result {
    mlir::Value value;
    mlir::BlockArgument overwritten;
  };

  mlir::func::FuncOp function;
  Builder builder;
  Choices *choices;
  Shape sizes;
  int64_t maxCount;
  mlir::Type usualElement;
  Data::Kind usualData;
  bool isDynamic;
  std::vector<Node> nodes, arguments;
  std::vector<Result> results;
};

/// Draws whatever choices the recipe lacks.
mlir::OwningOpRef<mlir::func::FuncOp> generate(Recipe &recipe, mlir::MLIRContext &context);

/// Applies a randomly chosen kind of step to `x`.
Node applyStep(Graph &graph, const Node &x);
Node applyUnary(Graph &graph, const Node &x);
Node applyBinary(Graph &graph, const Node &x);
Node applySelect(Graph &graph, const Node &x);
Node applyComplex(Graph &graph, const Node &x);
/// A randomly chosen elementwise op on both.
Node combine(Graph &graph, Node lhs, Node rhs);

} // namespace gk::test

#endif // GK_TEST_FUZZ_GRAPH_H
