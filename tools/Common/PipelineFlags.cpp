// Each flag writes straight into its field.

#include "Common/PipelineFlags.h"

#include "OptionTable.h"

namespace cl = llvm::cl;

namespace gk::tool {

static PipelineOptions givenOptions;

const PipelineOptions &getPipelineOptions() { return givenOptions; }

template <typename Field>
static std::unique_ptr<cl::Option> makeFlag(llvm::StringRef name, Field &field) {
  if constexpr (isListField<Field>) {
    return std::make_unique<cl::list<typename Field::value_type, Field>>(name, cl::location(field));
  } else if constexpr (std::is_same_v<Field, bool>) {
    auto flag = std::make_unique<cl::opt<bool>>(name);
    flag->setCallback([&field, initial = field](bool isGiven) { field = isGiven != initial; });
    return flag;
  } else {
    return std::make_unique<cl::opt<Field, true>>(name, cl::location(field));
  }
}

void registerPipelineFlags(cl::OptionCategory &category) {
  static llvm::BumpPtrAllocator texts;
  static std::vector<std::unique_ptr<cl::Option>> flags;
  forEachOption(givenOptions, Audience::Programs, [&](const OptionInfo &info, auto &field) {
    llvm::StringRef name = llvm::StringRef(getFlagName(info, field)).copy(texts);
    std::string help = info.help.str();
    if (name != info.name)
      help = "Do not " + info.help.take_front().lower() + help.substr(1);
    cl::Option &flag = *flags.emplace_back(makeFlag(name, field));
    flag.setDescription(llvm::StringRef(help).copy(texts));
    flag.setValueStr(info.valueName);
    flag.addCategory(category);
  });
}

} // namespace gk::tool
