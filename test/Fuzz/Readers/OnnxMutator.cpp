// Changes one field of a model. Most changes to its bytes would only break their lengths.

#include <algorithm>
#include <array>
#include <cmath>
#include <onnx/onnx_pb.h>
#include <random>

extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t maxSize);

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;

namespace {

class Mutator {
public:
  Mutator(onnx::ModelProto &model, unsigned seed) : random(seed) { collect(model); }

  void mutate() {
    Message &message = *pick(messages);
    const Reflection &access = *message.GetReflection();
    std::vector<const FieldDescriptor *> present;
    access.ListFields(message, &present);
    const auto &type = *message.GetDescriptor();
    const FieldDescriptor *field =
        present.empty() || below(8) == 0 ? type.field(below(type.field_count())) : pick(present);
    int count = field->is_repeated() ? access.FieldSize(message, field) : 0;
    if (below(16) == 0) {
      access.ClearField(&message, field);
    } else if (count > 0 && below(4) == 0) {
      access.SwapElements(&message, field, below(count), count - 1);
      if (below(2) == 0)
        access.RemoveLast(&message, field);
    } else {
      write(message, field, below(count + 1));
    }
  }

private:
  int below(size_t end) { return static_cast<int>(random() % end); }
  template <typename List>
  List::value_type pick(const List &list) {
    return list[below(list.size())];
  }

  void collect(Message &message) {
    messages.push_back(&message);
    const Reflection &access = *message.GetReflection();
    std::vector<const FieldDescriptor *> fields;
    access.ListFields(message, &fields);
    for (const FieldDescriptor *field : fields) {
      bool isList = field->is_repeated();
      for (int index = 0; index < (isList ? access.FieldSize(message, field) : 1); ++index)
        if (field->cpp_type() == FieldDescriptor::CPPTYPE_MESSAGE)
          collect(isList ? *access.MutableRepeatedMessage(&message, field, index)
                         : *access.MutableMessage(&message, field));
        else if (field->type() == FieldDescriptor::TYPE_STRING)
          words.push_back(isList ? access.GetRepeatedString(message, field, index)
                                 : access.GetString(message, field));
    }
  }

  int64_t drawInteger() {
    constexpr std::array<int64_t, 7> edges{INT64_MAX, INT64_MIN, 1LL << 62, 1LL << 32,
                                           INT32_MAX, 65,        257};
    return below(6) == 0 ? pick(edges) : below(2) == 0 ? below(8) - 3 : below(31);
  }

  std::string drawText(std::string text) {
    if (below(2) == 0)
      return pick(words);
    size_t size = text.size();
    text.resize(size + 16);
    text.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t *>(text.data()), size, text.size()));
    return text;
  }

  /// Sets the field, or entry `index` of a list, which may be one past its end.
  void write(Message &message, const FieldDescriptor *field, int index) {
    const Reflection &access = *message.GetReflection();
    bool isList = field->is_repeated(), isNew = isList && index == access.FieldSize(message, field);
    auto store = [&](auto value, auto set, auto setEntry, auto add) {
      if (isList && !isNew)
        (access.*setEntry)(&message, field, index, value);
      else
        (access.*(isNew ? add : set))(&message, field, value);
    };
    switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return store(below(30) - 1, &Reflection::SetInt32, &Reflection::SetRepeatedInt32,
                   &Reflection::AddInt32);
    case FieldDescriptor::CPPTYPE_INT64:
      return store(drawInteger(), &Reflection::SetInt64, &Reflection::SetRepeatedInt64,
                   &Reflection::AddInt64);
    case FieldDescriptor::CPPTYPE_FLOAT:
      return store(pick(std::array{0.F, -1.F, 0.5F, 3.F, 1e30F, INFINITY, NAN}),
                   &Reflection::SetFloat, &Reflection::SetRepeatedFloat, &Reflection::AddFloat);
    case FieldDescriptor::CPPTYPE_ENUM:
      return access.SetEnumValue(&message, field, below(field->enum_type()->value_count()));
    case FieldDescriptor::CPPTYPE_STRING:
      if (!isList)
        return access.SetString(&message, field, drawText(access.GetString(message, field)));
      return isNew ? access.AddString(&message, field, pick(words))
                   : access.SetRepeatedString(&message, field, index, pick(words));
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return copyAnother(message, field);
    default:
      return;
    }
  }

  /// Gives the field a message of its type from elsewhere in the model, or an empty one.
  void copyAnother(Message &message, const FieldDescriptor *field) {
    std::vector<Message *> alike;
    std::ranges::copy_if(messages, std::back_inserter(alike), [&](const Message *other) {
      return other->GetDescriptor() == field->message_type();
    });
    std::string bytes = alike.empty() ? "" : pick(alike)->SerializeAsString();
    const Reflection &access = *message.GetReflection();
    (field->is_repeated() ? access.AddMessage(&message, field)
                          : access.MutableMessage(&message, field))
        ->ParseFromString(bytes);
  }

  std::minstd_rand random;
  std::vector<Message *> messages;
  std::vector<std::string> words{""};
};

} // namespace

static size_t serialize(const onnx::ModelProto &model, uint8_t *data, size_t maxSize) {
  return model.SerializeToArray(data, static_cast<int>(maxSize)) ? model.ByteSizeLong() : 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t maxSize,
                                          unsigned seed) {
  onnx::ModelProto model;
  if (seed % 16 == 0 || !model.ParseFromArray(data, static_cast<int>(size)))
    return LLVMFuzzerMutate(data, size, maxSize);
  Mutator(model, seed).mutate();
  return serialize(model, data, maxSize);
}

/// Gives a node the op or the attributes of one in another model, or adds that node.
extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t firstSize,
                                            const uint8_t *second, size_t secondSize, uint8_t *data,
                                            size_t maxSize, unsigned seed) {
  onnx::ModelProto model, other;
  if (!model.ParseFromArray(first, static_cast<int>(firstSize)) ||
      !other.ParseFromArray(second, static_cast<int>(secondSize)) || model.graph().node().empty() ||
      other.graph().node().empty())
    return 0;
  std::minstd_rand random(seed);
  auto &nodes = *model.mutable_graph()->mutable_node();
  onnx::NodeProto &node = nodes[random() % nodes.size()];
  const onnx::NodeProto &donor = other.graph().node(random() % other.graph().node_size());
  if (random() % 3 == 0 && !node.output().empty()) {
    onnx::NodeProto &added = *nodes.Add() = donor;
    added.clear_output();
    added.add_output(node.output(0));
    node.set_output(0, "v" + std::to_string(nodes.size()));
    if (!added.input().empty())
      added.set_input(0, node.output(0));
  } else {
    node.set_op_type(donor.op_type());
    if (random() % 2 == 0)
      *node.mutable_attribute() = donor.attribute();
  }
  return serialize(model, data, maxSize);
}
