// The expander for gk.einsum: matrix products, from left to right.

#include "Expanders.h"
#include "Formulas.h"

#include "gk/Dialect/LayerOps.h"

using namespace gk;

namespace {
/// A tensor with a label for each axis.
struct Term {
  Tensor tensor;
  Shape labels;

  bool has(int64_t label) const { return llvm::is_contained(labels, label); }
  int64_t axisOf(int64_t label) const { return llvm::find(labels, label) - labels.begin(); }
  Size sizeOf(int64_t label) const { return has(label) ? tensor.getSize(axisOf(label)) : 1; }
};
} // namespace

static Shape join(ShapeRef first, ShapeRef second, ShapeRef third = {}) {
  return llvm::to_vector_of<int64_t>(llvm::concat<const int64_t>(first, second, third));
}

/// The term's axes in the order of `labels`, with size 1 for those that it lacks.
static Tensor arrange(const Term &term, ShapeRef labels) {
  Shape order;
  Sizes sizes;
  for (int64_t label : labels) {
    sizes.push_back(term.sizeOf(label));
    if (term.has(label))
      order.push_back(term.axisOf(label));
  }
  return reshape(transpose(term.tensor, order), sizes);
}

/// The same term with no label repeated. A diagonal is every (n + 1)th element of its two axes.
static Term takeDiagonals(Term term) {
  Builder &emit = term.tensor.getBuilder();
  mlir::Type index = emit.getOpBuilder().getI64Type();
  for (int64_t axis = std::ssize(term.labels) - 1; axis > 0; --axis) {
    int64_t first = term.axisOf(term.labels[axis]);
    if (first == axis)
      continue;
    Size size = term.tensor.getSize(first);
    size = emit.sameSize(size, term.tensor.getSize(axis));
    auto order = llvm::to_vector(llvm::seq<int64_t>(std::ssize(term.labels)));
    std::rotate(order.begin() + first + 1, order.begin() + axis, order.begin() + axis + 1);
    Tensor square = joinAxes(transpose(term.tensor, order), first, first + 2);
    Tensor steps = emit.iota(index, size, 0);
    term.tensor = gather(square, steps * emit.fromSize(size + 1, index), first);
    term.labels.erase(term.labels.begin() + axis);
  }
  return term;
}

/// Sums over the labels that are not needed.
static Term keepOnly(const Term &term, ShapeRef needed) {
  Shape labels, summed;
  for (int64_t label : term.labels) {
    if (llvm::is_contained(needed, label))
      labels.push_back(label);
    else
      summed.push_back(term.axisOf(label));
  }
  return {dropAxes(reduceSum(term.tensor, Axes::of(summed)), Axes::of(summed)), labels};
}

/// (batch..., rows, inner) times (batch..., inner, columns), where `inner` is no longer needed.
static Term contract(Term a, Term b, ShapeRef needed) {
  a = keepOnly(a, join(needed, b.labels));
  b = keepOnly(b, join(needed, a.labels));
  Shape batch, rows, inner;
  for (int64_t label : a.labels) {
    Shape &shared = llvm::is_contained(needed, label) ? batch : inner;
    (b.has(label) ? shared : rows).push_back(label);
  }
  Shape columns = llvm::filter_to_vector(b.labels, [&](int64_t label) { return !a.has(label); });
  Shape labels = join(batch, rows, columns);
  if (inner.empty()) {
    Tensor lhs = arrange(a, labels);
    return {lhs * arrange(b, labels), labels};
  }

  Builder &emit = a.tensor.getBuilder();
  auto getSizes = [&](ShapeRef group) {
    return llvm::map_to_vector<6>(group, [&](int64_t label) {
      Size size = a.sizeOf(label);
      return emit.broadcastSize(size, b.sizeOf(label));
    });
  };
  auto asMatrices = [&](const Term &term, ShapeRef first, ShapeRef second) {
    Shape order = join(batch, first, second);
    Tensor x = arrange(term, order);
    int64_t start = std::ssize(batch), middle = start + std::ssize(first);
    x = joinAxes(broadcastTo(x, getSizes(order)), middle, std::ssize(order));
    return joinAxes(x, start, middle);
  };
  Tensor lhs = asMatrices(a, rows, inner);
  Tensor y = matmul(lhs, asMatrices(b, inner, columns));
  return {reshape(y, getSizes(labels)), labels};
}

static Expansion expandEinsum(EinsumOp op, Emitter &emit) {
  Shapes labels = llvm::cantFail(op.parseEquation());
  auto getTerm = [&](size_t place) {
    return takeDiagonals({emit.widen(op.getOperand(place)), labels[place]});
  };
  Term product = getTerm(0);
  for (size_t next = 1; next < op.getNumOperands(); ++next) {
    Shape needed;
    for (ShapeRef later : llvm::drop_begin(labels, next + 1))
      llvm::append_range(needed, later);
    product = contract(product, getTerm(next), needed);
  }
  return emit.narrow(arrange(keepOnly(product, labels.back()), labels.back()));
}

void gk::addEinsumExpanders(ExpanderRegistry &registry) { registry.add("matmul", expandEinsum); }
