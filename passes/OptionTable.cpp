// What follows from the options of Passes.td.

#include "OptionTable.h"

#include "Dialect/Spelling.h"
#include "gk/Dialect/Ops.h"

#include "llvm/Support/StringSaver.h"

using namespace mlir;
using namespace gk;
namespace cl = llvm::cl;

std::optional<std::string> gk::findUnknownOption(StringRef text, const cl::Option &anyOption) {
  auto known = llvm::to_vector(cl::getRegisteredOptions(**anyOption.Subs.begin()).keys());
  llvm::sort(known);
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  SmallVector<const char *> words;
  cl::TokenizeGNUCommandLine(text, saver, words);
  size_t openBraces = 0;
  for (StringRef word : words) {
    if (StringRef name = word.split('=').first; openBraces == 0 && !llvm::is_contained(known, name))
      return describeUnknown("option", name, known);
    openBraces += word.count('{') - word.count('}');
  }
  return std::nullopt;
}

PipelineOptions gk::keepIndexChecks(PipelineOptions options) {
  options.expand.skip.push_back(CheckIndexOp::getOperationName().str());
  return options;
}
