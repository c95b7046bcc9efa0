// The second part is subtracted and not added, so that a sum of negative zeros keeps its sign.

#include "RunningTotal.h"

using namespace mlir;
using namespace gk;

RunningTotal::Parts RunningTotal::start(Code &code, Value first) const {
  if (partCount == 1)
    return {first};
  return {first, getZeros(code, type, countLanes(first))};
}

RunningTotal::Parts RunningTotal::add(Code &code, ArrayRef<Value> parts, Value term) const {
  if (partCount == 1)
    return {code.math.combine(combiner, type, parts[0], term)};
  auto [sum, lost] = code.math.addExactly(parts[0], term);
  return {sum, code.emit<LLVM::FSubOp>(parts[1], lost)};
}

Value RunningTotal::read(Code &code, ArrayRef<Value> parts) const {
  return partCount == 1 ? parts[0] : code.emit<LLVM::FSubOp>(parts[0], parts[1]);
}

Value RunningTotal::readWith(Code &code, ArrayRef<Value> parts, Value terms) const {
  int64_t lanes = countLanes(terms);
  if (partCount > 1)
    terms = code.emit<LLVM::FSubOp>(terms, splat(code, parts[1], lanes));
  return code.math.combine(combiner, type, splat(code, parts[0], lanes), terms);
}
