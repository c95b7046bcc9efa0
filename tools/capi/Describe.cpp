// The C API: a model's stages and kernels, as text.

#include "Common/Describe.h"

#include "Model.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace gk;
using namespace gk::capi;
using tool::Text;

static FailureOr<std::string> describe(const GkModel &model, StringRef what) {
  if (what == "explain")
    return tool::explainKernels(model.executable->getKernels());
  if (what == "source")
    return llvm::formatv("{0}\n", *model.source).str();
  ArrayRef<Text> texts = tool::listTexts();
  const Text *text = llvm::find_if(texts, [&](const Text &each) { return each.name == what; });
  if (text == texts.end())
    fail("unknown stage '" + what + "': expected source, " +
         llvm::join(llvm::map_range(texts, std::mem_fn(&Text::name)), ", ") + " or explain");
  // A local scope leaves out the data of resources.
  return tool::printStage(*model.expanded, model.options, *text, OpPrintingFlags().useLocalScope());
}

GkError *gkDescribeModel(const GkModel *model, const char *what, char **text) {
  return catchErrors([&] {
    if (text)
      *text = nullptr;
    if (!what || !text)
      fail("the stage and the pointer to the text must not be null");
    FailureOr<std::string> description;
    dereference(model).context->use(
        [&](MLIRContext &) -> LogicalResult { return description = describe(*model, what); });
    *text = strdup(description->c_str());
    if (!*text)
      fail("out of memory");
  });
}
