// Names what a model has, and turns it into bytes.

#include "Dialect/Resources.h"
#include "Dialect/SizeNames.h"
#include "Translate/Onnx.h"
#include "Translate/OnnxWriter/Format.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/TypeSwitch.h"

#include <onnx/onnx_pb.h>

using namespace mlir;

namespace gk::onnx_export {
namespace {

/// The oldest version of the file format that has the opset, so that old tools read it. Before
/// version 4, each constant would also have to be an input.
int64_t getIrVersion(int64_t opset) {
  constexpr std::array<int64_t, 10> firstOpsets = {10, 11, 12, 15, 19, 21, 23, 24, 25, 28};
  return 4 + (llvm::upper_bound(firstOpsets, opset) - firstOpsets.begin());
}

int64_t countBytes(RankedTensorType type) {
  if (type.getElementType().isInteger(4))
    return llvm::divideCeilSigned(type.getNumElements(), 2);
  return llvm::SaturatingMultiply<uint64_t>(type.getNumElements(),
                                            getElementBytes(type.getElementType())) &
         INT64_MAX;
}

/// Hands over the bytes of a constant, in pieces.
void forEachPiece(const Wire &constant, function_ref<void(StringRef)> take) {
  auto dense = dyn_cast<DenseElementsAttr>(constant.data);
  int64_t bytes = countBytes(constant.type);
  if (bytes == 0)
    return;
  ArrayRef<char> raw = dense ? dense.getRawData() : getRawBytes(constant.data);
  std::string piece;
  if (dense && constant.type.getElementType().isInteger(1))
    piece = dense.isSplat() ? std::string(1, static_cast<char>(dense.getSplatValue<bool>()))
                            : std::string(dense.value_begin<bool>(), dense.value_end<bool>());
  else if (std::ssize(raw) == bytes)
    return take({raw.data(), raw.size()});
  else
    piece.assign(raw.begin(), raw.end());
  constexpr int64_t pieceBytes = 1 << 16;
  while (std::ssize(piece) < std::min(bytes, pieceBytes))
    piece += piece;
  for (; bytes > 0; bytes -= std::ssize(piece))
    take(StringRef(piece).take_front(bytes));
}

/// Gives out each name once.
class Names {
public:
  std::string claim(const Twine &wish) {
    std::string base = wish.str(), name = base;
    while (!taken.insert(name).second)
      name = base + "_" + std::to_string(++suffixes[base]);
    return name;
  }

private:
  llvm::StringSet<> taken;
  llvm::StringMap<int64_t> suffixes;
};

class Serializer {
public:
  Serializer(func::FuncOp function, const Profile &profile)
      : function(function), profile(profile) {}

  LogicalResult run(Model &model, raw_ostream &stream, const OnnxDataFile &dataFile) {
    proto.set_ir_version(getIrVersion(profile.opset));
    proto.set_producer_name("GraphKernel");
    proto.mutable_graph()->set_name(function.getName().str());
    nameSignature(model);
    addNodes(model.graph, *proto.mutable_graph());
    for (auto [index, wire] : llvm::enumerate(model.graph.inputs))
      describe(wire, *proto.mutable_graph()->add_input(),
               function.getArgAttr(index, sizeNamesAttr));
    for (auto [index, wire] : llvm::enumerate(model.graph.outputs))
      describe(wire, *proto.mutable_graph()->add_output(),
               function.getResultAttr(index, sizeNamesAttr));
    proto.add_opset_import()->set_version(profile.opset);
    for (const std::string &domain : domains) {
      onnx::OperatorSetIdProto &opset = *proto.add_opset_import();
      opset.set_domain(domain);
      opset.set_version(profile.domains.contains(domain) ? profile.domains.at(domain) : 1);
    }
    if (failed(addConstants(dataFile)))
      return failure();
    std::string bytes;
    if (!proto.SerializeToString(&bytes))
      return emitError(function.getLoc(), "cannot write ONNX: the graph is past 2 GB");
    stream << bytes;
    return success();
  }

private:
  /// An output that is an input, or another output, gets its name from a node that copies it.
  void nameSignature(Model &model) {
    Graph &graph = model.graph;
    auto getName = [](Attribute given, const Twine &otherwise) {
      auto name = dyn_cast_if_present<StringAttr>(given);
      return name && !name.empty() ? name.str() : otherwise.str();
    };
    for (auto [index, wire] : llvm::enumerate(graph.inputs))
      names[wire] = tensorNames.claim(
          getName(function.getArgAttr(index, GkDialect::nameAttr), "arg" + Twine(index)));
    for (auto [index, wire] : llvm::enumerate(graph.outputs)) {
      std::string wish =
          getName(function.getResultAttr(index, GkDialect::nameAttr), "result" + Twine(index));
      if (names.lookup(wire) == wish)
        continue;
      if (wire->isConstant) {
        constants.push_back(wire = &model.wires.emplace_back(*wire));
      } else if (names.contains(wire)) {
        Node &copy = graph.nodes.emplace_back(Node{.op = "Cast", .inputs = {wire}});
        copy.attributes.set("to", mlir::Builder(function).getI64IntegerAttr(
                                      getTypeCode(wire->type.getElementType())));
        copy.outputs = {wire = &model.wires.emplace_back(Wire{wire->type})};
      }
      names[wire] = tensorNames.claim(wish);
      if (names[wire] != wish)
        emitWarning(function.getLoc()) << "output '" << wish << "' becomes '" << names[wire]
                                       << "', since ONNX has one tensor of each name";
    }
  }

  std::string getName(Wire *wire, StringRef hint = "tensor") {
    if (!wire)
      return "";
    if (wire->isConstant && !names.contains(wire)) {
      hint = "constant";
      constants.push_back(wire);
    }
    if (!names.contains(wire))
      names[wire] = tensorNames.claim(wire->name.empty() ? hint : wire->name);
    return names[wire];
  }

  void describe(Wire *wire, onnx::ValueInfoProto &info, Attribute sizeNames = {}) {
    info.set_name(getName(wire));
    onnx::TypeProto::Tensor &type = *info.mutable_type()->mutable_tensor_type();
    type.set_elem_type(static_cast<int32_t>(getTypeCode(wire->type.getElementType())));
    onnx::TensorShapeProto &shape = *type.mutable_shape();
    for (auto [axis, size] : llvm::enumerate(wire->type.getShape())) {
      onnx::TensorShapeProto::Dimension &dim = *shape.add_dim();
      if (ShapedType::isStatic(size))
        dim.set_dim_value(size);
      else if (StringRef name = getSizeName(sizeNames, axis); !name.empty())
        dim.set_dim_param(name.str());
    }
  }

  static void describe(const Wire &constant, onnx::TensorProto &tensor) {
    tensor.set_data_type(static_cast<int32_t>(getTypeCode(constant.type.getElementType())));
    for (int64_t size : constant.type.getShape())
      tensor.add_dims(size);
  }

  static void embed(const Wire &constant, onnx::TensorProto &tensor) {
    std::string &bytes = *tensor.mutable_raw_data();
    forEachPiece(constant, [&](StringRef piece) { bytes += piece; });
  }

  static void setAttribute(Attribute value, onnx::AttributeProto &attribute,
                           bool isElement = false) {
    using Proto = onnx::AttributeProto;
    llvm::TypeSwitch<Attribute>(value)
        .Case([&](IntegerAttr number) {
          int64_t integer = number.getType().isInteger(1)
                                ? number.getValue().getBoolValue()
                                : number.getValue().sextOrTrunc(64).getSExtValue();
          attribute.set_type(isElement ? Proto::INTS : Proto::INT);
          isElement ? attribute.add_ints(integer) : attribute.set_i(integer);
        })
        .Case([&](FloatAttr number) {
          auto real = static_cast<float>(number.getValueAsDouble());
          attribute.set_type(isElement ? Proto::FLOATS : Proto::FLOAT);
          isElement ? attribute.add_floats(real) : attribute.set_f(real);
        })
        .Case([&](StringAttr text) {
          attribute.set_type(isElement ? Proto::STRINGS : Proto::STRING);
          isElement ? attribute.add_strings(text.str()) : attribute.set_s(text.str());
        })
        .Case([&](ArrayAttr list) {
          attribute.set_type(Proto::INTS);
          for (Attribute element : list)
            setAttribute(element, attribute, /*isElement=*/true);
        })
        .Case([&](DenseI64ArrayAttr list) {
          attribute.set_type(Proto::INTS);
          attribute.mutable_ints()->Add(list.asArrayRef().begin(), list.asArrayRef().end());
        })
        .Case([&](DenseElementsAttr data) {
          Wire constant{RankedTensorType::get(data.getType().getShape(), data.getElementType()),
                        true, data};
          attribute.set_type(Proto::TENSOR);
          describe(constant, *attribute.mutable_t());
          embed(constant, *attribute.mutable_t());
        });
  }

  void addNodes(const Graph &graph, onnx::GraphProto &written) {
    for (const Node &node : graph.nodes) {
      onnx::NodeProto &entry = *written.add_node();
      StringRef op = node.op;
      if (op.contains('.')) {
        entry.set_domain(*domains.insert(op.rsplit('.').first.str()).first);
        op = op.rsplit('.').second;
      }
      entry.set_op_type(op.str());
      entry.set_name(nodeNames.claim(node.name.empty() ? op : node.name));
      for (Wire *input : node.inputs)
        entry.add_input(getName(input));
      for (Wire *output : node.outputs) {
        entry.add_output(getName(output, entry.name() + "_output"));
        if (!llvm::is_contained(graph.outputs, output))
          describe(output, *written.add_value_info());
      }
      for (NamedAttribute attribute : node.attributes) {
        entry.add_attribute()->set_name(attribute.getName().str());
        setAttribute(attribute.getValue(), *entry.mutable_attribute()->rbegin());
      }
      for (const auto &[name, body] : node.bodies)
        addBody(name, body, *entry.add_attribute());
    }
  }

  void addBody(StringRef name, const Graph &body, onnx::AttributeProto &attribute) {
    attribute.set_name(name.str());
    attribute.set_type(onnx::AttributeProto::GRAPH);
    onnx::GraphProto &written = *attribute.mutable_g();
    written.set_name(name.str());
    for (Wire *input : body.inputs)
      describe(input, *written.add_input());
    addNodes(body, written);
    for (Wire *output : body.outputs)
      describe(output, *written.add_output());
  }

  LogicalResult addConstants(const OnnxDataFile &dataFile) {
    constexpr int64_t maxFileBytes = INT32_MAX, smallBytes = 1024, pageBytes = 4096;
    auto total = static_cast<double>(proto.ByteSizeLong());
    for (Wire *constant : constants) {
      if (isa<DenseResourceElementsAttr>(constant->data) &&
          std::ssize(getRawBytes(constant->data)) != countBytes(constant->type))
        return emitError(function.getLoc())
               << "cannot write ONNX: the data of a constant " << constant->type << " is missing";
      total += static_cast<double>(countBytes(constant->type) + smallBytes);
    }
    bool isExternal = dataFile.isWanted || total > maxFileBytes;
    if (isExternal && !dataFile.write)
      return emitError(
          function.getLoc(),
          "cannot write ONNX: its weights need a file beside the model, so name the output");
    int64_t offset = 0;
    for (Wire *constant : constants) {
      onnx::TensorProto &tensor = *proto.mutable_graph()->add_initializer();
      tensor.set_name(names[constant]);
      describe(*constant, tensor);
      int64_t bytes = countBytes(constant->type);
      // Shape inference reads small ones, and does not look in other files.
      if (!isExternal || bytes <= smallBytes) {
        embed(*constant, tensor);
        continue;
      }
      int64_t start = static_cast<int64_t>(llvm::alignTo(offset, pageBytes));
      dataFile.write(std::string(start - offset, '\0'));
      forEachPiece(*constant, dataFile.write);
      offset = start + bytes;
      tensor.set_data_location(onnx::TensorProto::EXTERNAL);
      for (const auto &[key, value] : {std::pair{"location", dataFile.name},
                                       {"offset", std::to_string(start)},
                                       {"length", std::to_string(bytes)}}) {
        onnx::StringStringEntryProto &entry = *tensor.add_external_data();
        entry.set_key(key);
        entry.set_value(value);
      }
    }
    return success();
  }

  func::FuncOp function;
  const Profile &profile;
  onnx::ModelProto proto;
  Names tensorNames, nodeNames;
  DenseMap<Wire *, std::string> names;
  std::vector<Wire *> constants;
  std::set<std::string> domains;
};

} // namespace
} // namespace gk::onnx_export

LogicalResult gk::writeOnnx(func::FuncOp function, const Profile &profile, raw_ostream &stream,
                            const OnnxDataFile &dataFile, const Profile *host) {
  FailureOr<onnx_export::Model> model = onnx_export::buildModel(function, profile, host);
  if (failed(model))
    return failure();
  return onnx_export::Serializer(function, profile).run(*model, stream, dataFile);
}
