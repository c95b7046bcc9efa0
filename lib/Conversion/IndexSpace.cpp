// Reads and writes tensors at subscripts that depend on the loops of a structured op.

#include "IndexSpace.h"

#include "Expand/Expanders/Formulas.h"
#include "Expand/Views.h"

using namespace mlir;
using namespace gk;

std::optional<int64_t> Subscript::getLoop() const {
  if (computed || offset.getStatic() != 0 || terms.size() != 1 || terms[0].factor != 1)
    return std::nullopt;
  return terms[0].loop;
}

Sizes IndexSpace::getExtents(ArrayRef<int64_t> loops) const { return pick<Size>(extents, loops); }

Subscript IndexSpace::add(Subscript lhs, const Subscript &rhs) const {
  lhs.offset = lhs.offset + rhs.offset;
  lhs.terms.append(rhs.terms);
  if (rhs.computed)
    lhs.computed = lhs.computed ? lhs.computed + rhs.computed : rhs.computed;
  return lhs;
}

Subscript IndexSpace::multiply(Subscript lhs, Subscript rhs) const {
  if (lhs.isSize())
    std::swap(lhs, rhs);
  if (lhs.isSize())
    return {lhs.offset * rhs.offset};
  if (!rhs.isSize() || !rhs.offset.isStatic() || lhs.computed) {
    Tensor factor = evaluate(lhs);
    return {.computed = factor * evaluate(rhs)};
  }
  lhs.offset = lhs.offset * rhs.offset;
  for (Subscript::Term &term : lhs.terms)
    term.factor = (rhs.offset * term.factor).getStatic();
  llvm::erase_if(lhs.terms, [](Subscript::Term term) { return term.factor == 0; });
  return lhs;
}

Subscript IndexSpace::follow(AffineExpr expression) const {
  if (auto loop = dyn_cast<AffineDimExpr>(expression))
    return Subscript::ofLoop(loop.getPosition());
  if (auto number = dyn_cast<AffineConstantExpr>(expression))
    return {number.getValue()};
  auto binary = cast<AffineBinaryOpExpr>(expression);
  Subscript lhs = follow(binary.getLHS()), rhs = follow(binary.getRHS());
  AffineExprKind kind = expression.getKind();
  if (kind == AffineExprKind::Add || kind == AffineExprKind::Mul)
    return kind == AffineExprKind::Add ? add(lhs, rhs) : multiply(lhs, rhs);
  Tensor x = evaluate(lhs), divisor = evaluate(rhs);
  if (kind == AffineExprKind::CeilDiv)
    x = x + divisor - 1;
  Tensor rest = floorMod(x, divisor);
  return {.computed = kind == AffineExprKind::Mod ? rest : (x - rest) / divisor};
}

Subscripts IndexSpace::follow(AffineMap map) const {
  return llvm::map_to_vector<4>(map.getResults(), [&](AffineExpr index) { return follow(index); });
}

Tensor IndexSpace::evaluate(const Subscript &subscript) const {
  Type i64 = emit.getOpBuilder().getI64Type();
  Tensor sum = subscript.computed;
  auto add = [&](Tensor part) { sum = sum ? sum + part : part; };
  for (auto [loop, factor] : subscript.terms) {
    Sizes sizes(extents.size(), 1);
    sizes[loop] = extents[loop];
    Tensor index = emit.iota(i64, sizes, loop);
    add(factor == 1 ? index : index * factor);
  }
  if (!sum || subscript.offset.getStatic() != 0)
    add(emit.fromSize(subscript.offset, i64));
  return sum;
}

Tensor IndexSpace::spread(Tensor x, ArrayRef<int64_t> loops) const {
  auto order = llvm::to_vector(llvm::seq(std::ssize(loops)));
  llvm::sort(order, [&](int64_t a, int64_t b) { return loops[a] < loops[b]; });
  Sizes sizes(extents.size(), 1);
  for (int64_t loop : loops)
    sizes[loop] = extents[loop];
  return reshape(transpose(x, order), sizes);
}

SmallVector<int64_t> IndexSpace::listLoops(const Subscript &subscript) const {
  auto loops = llvm::map_to_vector(subscript.terms, [](Subscript::Term term) { return term.loop; });
  for (int64_t loop = 0; subscript.computed && loop < subscript.computed.getRank(); ++loop)
    if (subscript.computed.getShape()[loop] != 1)
      loops.push_back(loop);
  return SmallVector<int64_t>(loops);
}

/// Whether it is a slice, or sliding windows of a static size.
bool IndexSpace::isViewable(const Subscript &subscript) const {
  auto ascends = [](Subscript::Term term) { return term.factor > 0; };
  auto isWindow = [&](Subscript::Term term) { return extents[term.loop].getStatic() > 0; };
  return !subscript.computed &&
         (subscript.terms.size() < 2 ||
          (subscript.terms.size() == 2 && llvm::all_of(subscript.terms, ascends) &&
           llvm::any_of(subscript.terms, isWindow)));
}

bool IndexSpace::isKnownWithin(const Subscript &subscript, Size size) const {
  if (std::optional<int64_t> loop = subscript.getLoop();
      loop && size.isKnownToEqual(extents[*loop]))
    return true;
  Size first = subscript.offset, last = subscript.offset;
  for (auto [loop, factor] : subscript.terms) {
    Size &end = factor < 0 ? first : last;
    end = end + (extents[loop] - 1) * factor;
  }
  return first.getStatic() >= 0 && last.isStatic() && last.getStatic() < size.getStatic();
}

/// Replaces the axis by one for each loop of the subscript, and appends those loops.
Tensor IndexSpace::view(Tensor x, int64_t axis, const Subscript &subscript,
                        SmallVectorImpl<int64_t> &loops) const {
  if (subscript.terms.empty())
    return dropAxes(sliceAxis(x, axis, subscript.offset, 1), Axes::only(axis));
  Subscript::Term position = subscript.terms.front(), tap = subscript.terms.back();
  if (subscript.terms.size() == 1) {
    loops.push_back(position.loop);
    return sliceAxis(x, axis, subscript.offset, extents[position.loop], position.factor);
  }
  if (extents[tap.loop].getStatic() <= 0)
    std::swap(position, tap);
  loops.append({position.loop, tap.loop});
  if (subscript.offset.getStatic() != 0)
    x = sliceAxis(x, axis, subscript.offset, x.getSize(axis) - subscript.offset);
  x = windows(x, axis, extents[tap.loop].getStatic(), position.factor, tap.factor);
  return sliceAxis(x, axis, 0, extents[position.loop]);
}

/// The row-major number of each place in a tensor of these sizes.
Tensor IndexSpace::numberPlaces(ArrayRef<Subscript> at, ArrayRef<Size> sizes) const {
  Subscript number;
  for (auto [axis, subscript] : llvm::enumerate(at))
    number = axis == 0 ? subscript : add(multiply(number, {sizes[axis]}), subscript);
  return evaluate(number);
}

Tensor IndexSpace::read(Tensor x, ArrayRef<Subscript> at, bool mayLeave) const {
  SmallVector<int> uses(extents.size());
  for (const Subscript &subscript : at)
    for (int64_t loop : listLoops(subscript))
      ++uses[loop];

  // The axes so far: the loop of each that is a view, and the places of those left to gather.
  constexpr int64_t noLoop = -1;
  SmallVector<int64_t> loops, gathered;
  Subscripts indices;
  for (const Subscript &subscript : at) {
    int64_t axis = std::ssize(loops);
    if (isViewable(subscript) && (!mayLeave || isKnownWithin(subscript, x.getSize(axis))) &&
        llvm::all_of(listLoops(subscript), [&](int64_t loop) { return uses[loop] == 1; })) {
      x = view(x, axis, subscript, loops);
      if (!emit.getError().empty())
        return {};
      continue;
    }
    gathered.push_back(axis);
    indices.push_back(subscript);
    loops.push_back(noLoop);
  }
  if (gathered.empty())
    return spread(x, loops);

  Tensor places = numberPlaces(indices, pick<Size>(x.getSizes(), gathered));
  SmallVector<int64_t> varying = listLoops({.computed = places});
  int64_t first = gathered.front();
  auto order = llvm::filter_to_vector(llvm::seq(x.getRank()),
                                      [&](int64_t axis) { return loops[axis] != noLoop; });
  order.insert(order.begin() + first, gathered.begin(), gathered.end());
  x = joinAxes(transpose(x, order), first, first + std::ssize(gathered));
  llvm::erase(loops, noLoop);
  loops.insert(loops.begin() + first, varying.begin(), varying.end());
  return spread(gather(x, reshape(places, getExtents(varying)), first), loops);
}

Tensor IndexSpace::write(std::optional<Combiner> combiner, Tensor x, ArrayRef<Subscript> at,
                         Tensor updates) const {
  // The last axes move as whole rows, as far as the last loops run along them and nothing else.
  Sizes sizes = x.getSizes(), outer = extents;
  while (!at.empty() && at.back().getLoop() == std::ssize(outer) - 1 &&
         sizes.back().isKnownToEqual(outer.back()) &&
         llvm::none_of(at.drop_back(), [&](const Subscript &other) {
           return llvm::is_contained(listLoops(other), std::ssize(outer) - 1);
         })) {
    at = at.drop_back();
    sizes.pop_back();
    outer.pop_back();
  }
  Tensor places = numberPlaces(at, sizes);
  if (at.size() > 1)
    for (auto [subscript, size] : llvm::zip_equal(at, sizes))
      places = select(isWithin(evaluate(subscript), size), places, -1);
  updates = joinAxes(updates, 0, std::ssize(outer));
  outer.resize(extents.size(), 1);
  Tensor rows = joinAxes(x, 0, std::ssize(at));
  return reshape(scatter(combiner, rows, flatten(broadcastTo(places, outer)), updates),
                 x.getSizes());
}
