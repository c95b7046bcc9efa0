// The C API: a model's stages and kernels, as text.

#include "Common/Describe.h"

#include "Source.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace gk;
using namespace gk::capi;
using tool::Text;

static FailureOr<std::string> describe(Source &source, StringRef what) {
  if (what == "source")
    return llvm::formatv("{0}\n", *source.module).str();
  ArrayRef<Text> texts = tool::listTexts();
  const Text *text = llvm::find_if(texts, [&](const Text &each) { return each.name == what; });
  if (text == texts.end())
    fail("unknown stage '" + what.str() + "': expected source, " +
         llvm::join(llvm::map_range(texts, std::mem_fn(&Text::name)), ", ") + " or explain");
  if (failed(source.expand()))
    return failure();
  // A local scope leaves out the data of resources.
  return tool::printStage(*source.expanded, source.options, *text,
                          OpPrintingFlags().useLocalScope());
}

GkError *gkDescribeModel(const GkModel *model, const char *what, char **text) {
  return catchErrors([&] {
    if (text)
      *text = nullptr;
    if (!what || !text)
      fail("the stage and the pointer to the text must not be null");
    FailureOr<std::string> description;
    Source *source = dereference(model).source.get();
    if (StringRef(what) == "explain")
      description = tool::explainKernels(model->loaded->compiled.kernels);
    else if (!source || source->options.lower.releaseWeights)
      fail("this model has no graph: only 'explain' describes it");
    else
      source->context->use(
          [&](MLIRContext &) -> LogicalResult { return description = describe(*source, what); });
    *text = strdup(description->c_str());
    if (!*text)
      fail("out of memory");
  });
}
