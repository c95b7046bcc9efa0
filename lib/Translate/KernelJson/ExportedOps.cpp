// The names and attributes under which gk ops are written.

#include "ExportedOps.h"

#include "Description.h"
#include "Dialect/Sizes.h"
#include "Rules.h"
#include "gk/Dialect/ActivationOps.h"
#include "gk/Dialect/ShapeOps.h"

#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace gk;
using namespace gk::kernel_json;
namespace json = llvm::json;

/// The ops whose operands say everything, and those that only add an attribute or two.
static StringRef findName(Operation *op) {
  if (auto opaque = dyn_cast<OpaqueOp>(op))
    return opaque.getOpName();
  return isa_and_present<GkDialect>(op->getDialect())
             ? findWrittenName(op->getName().stripDialect())
             : "";
}

json::Value kernel_json::exportText(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

json::Value kernel_json::exportNumber(Attribute number) {
  if (auto flag = dyn_cast<BoolAttr>(number))
    return flag.getValue();
  if (auto integer = dyn_cast<IntegerAttr>(number))
    return isUnsigned(integer.getType()) ? json::Value(integer.getValue().getLimitedValue())
                                         : json::Value(integer.getValue().trySExtValue());
  auto real = llvm::cast<FloatAttr>(number);
  if (real.getValue().isNaN())
    return "nan";
  if (real.getValue().isInfinity())
    return real.getValue().isNegative() ? "-inf" : "inf";
  // It would be printed as the integer -0, which readers take for 0.
  if (real.getValue().isNegZero())
    return "-0.0";
  return real.getValueAsDouble();
}

json::Array kernel_json::exportShape(ShapeRef shape) {
  json::Array sizes;
  for (int64_t size : shape)
    sizes.push_back(ShapedType::isDynamic(size) ? -1 : size);
  return sizes;
}

/// The `data_type` and the value of an attribute, if JSON can hold it.
static std::optional<std::pair<std::string, json::Value>> exportAttribute(Attribute attribute) {
  if (auto list = dyn_cast<DenseI64ArrayAttr>(attribute))
    return {{"listInt", json::Array(list.asArrayRef())}};
  if (auto text = dyn_cast<StringAttr>(attribute))
    return {{"str", exportText(text)}};
  if (isa<IntegerAttr, FloatAttr>(attribute))
    return {{isa<BoolAttr>(attribute) ? "bool" : (isa<FloatAttr>(attribute) ? "float" : "int"),
             exportNumber(attribute)}};
  auto list = dyn_cast<ArrayAttr>(attribute);
  if (!list)
    return std::nullopt;
  std::string type = "Int";
  json::Array items;
  for (Attribute item : list) {
    auto exported = exportAttribute(item);
    if (!exported)
      return std::nullopt;
    type = exported->first;
    type.front() = llvm::toUpper(type.front());
    items.push_back(std::move(exported->second));
  }
  return {{"list" + type, std::move(items)}};
}

namespace {

class Describer {
public:
  explicit Describer(Operation *op) : op(op), ir(op->getContext()) {
    exported.name = findName(op);
    for (Value operand : op->getOperands())
      if (isa<RankedTensorType>(operand.getType()))
        exported.operands.push_back(operand);
  }

  llvm::Expected<ExportedOp> describe() {
    TypeSwitch<Operation *>(op)
        .Case<DivOp, AndOp, OrOp, XorOp, NotOp, CompareOp, CastOp, ReduceOp, ScanOp, MatMulOp,
              ReshapeOp, BroadcastToOp, TransposeOp, SliceOp, TileOp, ConcatOp, PadOp, GatherOp,
              ScatterOp, GeluOp, SoftmaxOp, LogSoftmaxOp, OpaqueOp>(
            [&](auto concrete) { refine(concrete); });
    if (exported.name.empty())
      mistake = "the format has no such op";
    if (!mistake.empty())
      return llvm::createStringError(mistake);
    return std::move(exported);
  }

private:
  void add(StringRef name, Attribute value) {
    auto described = exportAttribute(value);
    if (!described) {
      mistake = ("JSON cannot hold its attribute '" + name + "'").str();
      return;
    }
    exported.attributes.push_back(json::Object{{"name", exportText(name)},
                                               {"data_type", described->first},
                                               {"value", std::move(described->second)}});
  }
  void addList(StringRef name, ShapeRef list) { add(name, ir.getDenseI64ArrayAttr(list)); }
  void addInt(StringRef name, int64_t value) { add(name, ir.getI64IntegerAttr(value)); }
  void addShape() {
    addList("shape", llvm::map_to_vector(tensorType(op->getResult(0)).getShape(), [](int64_t size) {
              return ShapedType::isDynamic(size) ? -1 : size;
            }));
  }

  Type getElementType() { return getElementTypeOrSelf(op->getResult(0)); }
  void nameIfLogical(const char *name) {
    if (getElementType().isInteger(1))
      exported.name = name;
  }
  template <typename Enum>
  void nameBy(Enum choice, ArrayRef<const char *> names) {
    exported.name = names[static_cast<size_t>(choice)];
  }

  void refine(DivOp) { exported.name = getElementType().isInteger() ? "Div" : "RealDiv"; }
  void refine(AndOp) { nameIfLogical("LogicalAnd"); }
  void refine(OrOp) { nameIfLogical("LogicalOr"); }
  void refine(XorOp) { nameIfLogical("LogicalXor"); }
  void refine(NotOp) { nameIfLogical("LogicalNot"); }
  void refine(CompareOp compare) {
    nameBy(compare.getPredicate(),
           {"Equal", "NotEqual", "Less", "LessEqual", "Greater", "GreaterEqual"});
  }
  void refine(CastOp) { add("dst_type", ir.getStringAttr(getDataType(getElementType()))); }
  void refine(ReduceOp reduce) {
    // To MindSpore, an empty list names every axis.
    if (reduce.getAxes().empty()) {
      exported.name = "Identity";
      return;
    }
    if (getElementType().isInteger(1))
      nameBy(reduce.getCombiner(), {"ReduceAny", "ReduceAll", "ReduceAny", "ReduceAll"});
    else
      nameBy(reduce.getCombiner(), {"ReduceSum", "ReduceProd", "ReduceMax", "ReduceMin"});
    addList("axis", reduce.getAxes());
    add("keep_dims", ir.getBoolAttr(true));
  }
  void refine(ScanOp scan) {
    nameBy(scan.getCombiner(), {"CumSum", "CumProd", "Cummax", "Cummin"});
    addInt("axis", scan.getAxis());
  }
  void refine(MatMulOp product) {
    exported.name = product.getType().getRank() == 2 ? "MatMul" : "BatchMatMul";
    add("transpose_a", ir.getBoolAttr(false));
    add("transpose_b", ir.getBoolAttr(false));
  }
  void refine(ReshapeOp) { addShape(); }
  void refine(BroadcastToOp) { addShape(); }
  void refine(TransposeOp transpose) { addList("perm", transpose.getPermutation()); }
  void refine(SliceOp slice) {
    Shape begins, ends;
    int64_t openEnds = 0;
    for (auto [axis, start, step, count] :
         llvm::enumerate(slice.getStarts(), slice.getSteps(), slice.getType().getShape())) {
      bool isWhole = start == 0 && step == 1 &&
                     findSizeSource(slice.getInput(), axis) == findSizeSource(slice, axis);
      if (!isWhole && ShapedType::isDynamicShape({start, count})) {
        mistake = "its bounds are known only at run time";
        return;
      }
      int64_t end = isWhole || count == 0 ? 0 : start + step * (count - 1) + (step > 0 ? 1 : -1);
      openEnds |= int64_t(isWhole || end < 0) << axis;
      begins.push_back(count == 0 ? 0 : start);
      ends.push_back(end);
    }
    addList("begin", begins);
    addList("end", ends);
    addList("strides", slice.getSteps());
    addInt("end_mask", openEnds);
  }
  void refine(TileOp tile) {
    if (!tile.getDynamicRepeats().empty())
      mistake = "its repeats are known only at run time";
    addList("multiples", tile.getRepeats());
  }
  void refine(ConcatOp concat) { addInt("axis", concat.getAxis()); }
  void refine(PadOp pad) {
    addList("head", pad.getLow());
    addList("tail", pad.getHigh());
    // A wide integer would not survive as an attribute, which is read as a double.
    DenseElementsAttr padding;
    if (matchPattern(pad.getPadding(), m_Constant(&padding)) && !getElementType().isInteger(64)) {
      add("pad_val", padding.getSplatValue<Attribute>());
      exported.operands.pop_back();
    }
  }
  void refine(GatherOp gather) { addInt("axis", gather.getAxis()); }
  void refine(ScatterOp scatter) {
    exported.name = "TensorScatterUpdate";
    if (std::optional<Combiner> combiner = scatter.getCombiner())
      nameBy(*combiner,
             {"TensorScatterAdd", "TensorScatterMul", "TensorScatterMax", "TensorScatterMin"});
  }
  void refine(GeluOp gelu) {
    if (!gelu.getApproximate())
      add("approximate", ir.getStringAttr("none"));
  }
  void addSoftmaxAxes(ShapeRef axes) {
    if (axes.empty())
      mistake = "it has no axis";
    addList("axis", axes);
  }
  void refine(SoftmaxOp softmax) { addSoftmaxAxes(softmax.getAxes()); }
  void refine(LogSoftmaxOp softmax) { addSoftmaxAxes(softmax.getAxes()); }
  void refine(OpaqueOp opaque) {
    for (NamedAttribute attribute : opaque.getOpAttrs().value_or(ir.getDictionaryAttr({})))
      add(attribute.getName(), attribute.getValue());
  }

  Operation *op;
  mlir::Builder ir;
  ExportedOp exported;
  std::string mistake;
};

} // namespace

llvm::Expected<ExportedOp> kernel_json::describeOp(Operation *op) {
  return Describer(op).describe();
}

/// The expander to try first, where the usual first one would fail or make a long file.
static StringRef findRemedy(Operation *op) {
  constexpr int64_t longestList = 1024;
  return TypeSwitch<Operation *, StringRef>(op)
      .Case([](CheckIndexOp) { return uncheckedExpander; })
      .Case([](WindowsOp) { return "gather"; })
      .Case([](IotaOp iota) {
        return iota.getType().getDimSize(iota.getAxis()) > longestList ? "scan" : "";
      })
      .Default(StringRef());
}

std::optional<Obstacle> kernel_json::findObstacle(Operation *op) {
  // Sizes become symbols, and kernels files.
  if (isa<KernelOp>(op) || llvm::none_of(op->getResultTypes(), llvm::IsaPred<TensorType>))
    return std::nullopt;
  if (auto constant = dyn_cast<ConstantOp>(op)) {
    if (isa<ComplexType>(constant.getType().getElementType()))
      return Obstacle{"JSON has no complex numbers", realPartsExpander};
    return std::nullopt;
  }
  if (llvm::Error error = describeOp(op).takeError())
    return Obstacle{llvm::toString(std::move(error)), findRemedy(op)};
  return std::nullopt;
}
