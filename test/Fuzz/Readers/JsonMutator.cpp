// Mutates the values of a JSON document, since most changes to its bytes only break its syntax.

#include "llvm/Support/JSON.h"

#include <random>

using llvm::json::Value;

extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t maxSize);

static void collect(Value &value, std::vector<Value *> &nodes) {
  nodes.push_back(&value);
  if (auto *array = value.getAsArray())
    for (Value &element : *array)
      collect(element, nodes);
  if (auto *object = value.getAsObject())
    for (auto &member : *object)
      collect(member.second, nodes);
}

static void mutate(Value &document, std::minstd_rand &random) {
  std::vector<Value *> nodes;
  collect(document, nodes);
  auto among = [&](auto &options) { return options[random() % options.size()]; };
  Value &node = *among(nodes);
  // A value of the same kind is likelier to get past the first checks.
  Value other = *among(nodes);
  for (int tries = 0; tries < 8 && other.kind() != node.kind(); ++tries)
    other = *among(nodes);
  static const llvm::json::Array edges{0,
                                       1,
                                       -1,
                                       2,
                                       -2,
                                       3,
                                       16,
                                       INT32_MAX,
                                       int64_t(1) << 32,
                                       INT64_MAX,
                                       INT64_MIN,
                                       0.5,
                                       1e300,
                                       nullptr,
                                       true,
                                       "",
                                       llvm::json::Array(),
                                       llvm::json::Object()};

  auto *array = node.getAsArray();
  auto *object = node.getAsObject();
  unsigned kind = random() % 4;
  if (kind == 0 && array && !array->empty())
    array->erase(array->begin() + random() % array->size());
  else if (kind == 0 && object && !object->empty())
    object->erase(std::next(object->begin(), random() % object->size()));
  else if (kind == 1 && array)
    array->push_back(array->empty() ? among(edges) : among(*array));
  else
    node = kind == 2 ? other : among(edges);
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t maxSize,
                                          unsigned seed) {
  std::minstd_rand random(seed);
  llvm::StringRef text(reinterpret_cast<char *>(data), size);
  // LLVM's parser recurses without a limit.
  std::optional<Value> document;
  if (random() % 4 != 0 && text.count('[') + text.count('{') < 2'000)
    document = llvm::expectedToOptional(llvm::json::parse(text));
  if (!document)
    return LLVMFuzzerMutate(data, size, maxSize);
  mutate(*document, random);
  std::string mutated = llvm::formatv("{0}", *document);
  return mutated.size() > maxSize ? size : llvm::copy(mutated, data) - data;
}
