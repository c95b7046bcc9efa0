// The seeded elements of a case's arguments and constants.

#include "Case.h"
#include "Elements.h"

#include <random>

using namespace mlir;
using namespace gk;
using namespace gk::test;
using namespace gk::interpreter;

Attribute Data::toAttribute(MLIRContext *context) const {
  return DenseI64ArrayAttr::get(context, {static_cast<int64_t>(kind), seed, number});
}

static double makeReal(Data::Kind kind, std::mt19937_64 &random) {
  constexpr std::array<double, 10> awkward{NAN,   INFINITY, -INFINITY, -0.0, 3e38,
                                           1e-40, 65504,    0.5,       -2.5, 3e9};
  if (kind == Data::Kind::Dense)
    return static_cast<double>(static_cast<int64_t>(random())) * 0x1p-62;
  if (kind == Data::Kind::Awkward && random() % 16 == 0)
    return awkward[random() % awkward.size()];
  return static_cast<double>(random() % 7) - 3;
}

static Integer makeInteger(const Data &data, IntegerRange range, std::mt19937_64 &random) {
  std::array<Integer, 4> awkward{range.lowest, range.highest, -1, data.number};
  bool isAwkward = data.kind == Data::Kind::Awkward || data.kind == Data::Kind::Indices;
  if (data.kind == Data::Kind::Size)
    return data.number;
  if (range.width == 1)
    return random() % 2;
  if (data.kind == Data::Kind::Dense)
    return random();
  if (isAwkward && random() % 8 == 0)
    return awkward[random() % awkward.size()];
  if (data.kind == Data::Kind::Indices)
    return random() % std::max<int64_t>(data.number, 1);
  return Integer(random() % 7) - (range.lowest < 0 ? 3 : 0);
}

Array Data::makeArray(ArrayRef<int64_t> shape, Type element) const {
  std::mt19937_64 random(seed);
  Dense x(element.isFloat() ? interpreter::Kind::Real : interpreter::Kind::Integer, shape);
  if (element.isFloat())
    std::generate_n(x.data<double>(), x.count(), [&] { return makeReal(kind, random); });
  else
    std::generate_n(x.data<Integer>(), x.count(), [&, range = IntegerRange(element)] {
      return makeInteger(*this, range, random);
    });
  return store(convert(x, element), element);
}

Call test::makeSeededCall(func::FuncOp function) {
  Call call{function.getLoc()};
  for (auto [index, argument] : llvm::enumerate(function.getArguments())) {
    ArrayRef<int64_t> shape = tensorType(argument).getShape();
    Data data{Data::Kind::Small, static_cast<int64_t>(index)};
    if (auto given = function.getArgAttrOfType<DenseI64ArrayAttr>(index, shapeAttr))
      shape = given;
    if (auto given = function.getArgAttrOfType<DenseI64ArrayAttr>(index, dataAttr))
      data = {static_cast<Data::Kind>(given[0]), given[1], given[2]};
    call.inputs.push_back(data.makeArray(shape, getElementTypeOrSelf(argument)));
  }
  return call;
}
