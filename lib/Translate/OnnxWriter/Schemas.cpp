// Reads the generated table. The ONNX that we build with may be older than the opsets that we
// write.

#include "Schemas.h"

#include "llvm/ADT/StringExtras.h"

using namespace gk;
using namespace gk::onnx_export;
using llvm::StringRef;

namespace {

/// Ports are `name:variable`, and attributes `name` or `name=default`. A row with no outputs
/// withdraws the op.
struct SchemaRow {
  const char *op = "";
  int since = 0;
  const char *inputs = "", *outputs = "", *attributes = "";
  std::array<uint16_t, 5> types = {};
};

constexpr SchemaRow schemaRows[] = {
#include "Schemas.inc"
};

llvm::SmallVector<StringRef> listWords(StringRef text) {
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(text, words);
  return words;
}

Schema readSchema(const SchemaRow &row) {
  auto readPort = [](StringRef word) {
    return Schema::Port{word.drop_back(2), static_cast<size_t>(word.back() - '0')};
  };
  Schema schema{llvm::map_to_vector(listWords(row.inputs), readPort),
                llvm::map_to_vector(listWords(row.outputs), readPort)};
  for (StringRef word : listWords(row.attributes)) {
    auto [name, text] = word.split('=');
    std::optional<Literal> &value = schema.attributes[name];
    if (double number = 0; llvm::to_float(text, number) && !text.empty())
      value = number;
    else if (!text.empty())
      value = text.str();
  }
  schema.types.assign(row.types.begin(), row.types.end());
  return schema;
}

const std::map<StringRef, std::map<int64_t, Schema>> &getHistories() {
  static const auto histories = [] {
    std::map<StringRef, std::map<int64_t, Schema>> all;
    for (const SchemaRow &row : schemaRows)
      all[row.op][row.since] = readSchema(row);
    return all;
  }();
  return histories;
}

} // namespace

std::optional<size_t> Schema::findInput(StringRef name) const {
  const Port *found = std::ranges::find(inputs, name, &Port::name);
  return found == inputs.end() ? std::nullopt : std::optional<size_t>(found - inputs.begin());
}

const Schema *onnx_export::findSchema(StringRef op, int64_t opset) {
  auto history = getHistories().find(op);
  if (history == getHistories().end())
    return nullptr;
  auto later = history->second.upper_bound(opset);
  if (later == history->second.begin() || std::prev(later)->second.outputs.empty())
    return nullptr;
  return &std::prev(later)->second;
}

llvm::SmallVector<StringRef> onnx_export::listStandardOps() {
  return llvm::to_vector_of<StringRef>(llvm::make_first_range(getHistories()));
}
