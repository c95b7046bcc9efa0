// Copies an image into pages of its own, which are never both writable and executable.

#include "LoadedModel.h"

#include "Failure.h"

#include <cerrno>
#include <cstring>
#include <system_error>

#include <dlfcn.h>
#include <sys/mman.h>

namespace gk {

static char *findSymbol(const std::string &name, LoadedModel::Symbols symbols) {
  for (const auto &[known, address] : symbols)
    if (known == name)
      return static_cast<char *>(address);
  if (void *address = dlsym(RTLD_DEFAULT, name.c_str()))
    return static_cast<char *>(address);
  throw RuntimeError("the code calls '" + name + "', which this process lacks");
}

static std::shared_ptr<char> place(const CodeImage &image, LoadedModel::Symbols symbols) {
  auto refuse = [] {
    throw RuntimeError("cannot load machine code: " + std::generic_category().message(errno));
  };
  size_t size = image.bytes.size();
  void *pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED)
    refuse();
  char *start = static_cast<char *>(pages);
  std::shared_ptr<char> code(start, [size](char *mapped) { munmap(mapped, size); });
  image.bytes.copy(start, size);
  for (const auto &[offset, symbol, addend] : image.pointers) {
    char *address = (symbol.empty() ? start : findSymbol(symbol, symbols)) + addend;
    std::memcpy(start + offset, static_cast<void *>(&address), sizeof address);
  }
  if (mprotect(start, size, PROT_READ | PROT_EXEC) != 0)
    refuse();
  __builtin___clear_cache(start, start + size);
  return code;
}

LoadedModel::LoadedModel(CompiledModel model, Symbols symbols) : compiled(std::move(model)) {
  if (std::optional<std::string> obstacle = compiled.processor.findObstacle())
    throw RuntimeError(*obstacle);
  code = place(compiled.code, symbols);
  for (std::span<const char> constant : compiled.constants)
    constants.push_back(constant.data());
}

static void checkStatus(int32_t status, const GkSizeError &error) {
  if (status == GK_OK)
    return;
  std::string text = error.message;
  if (status == GK_SIZE_ERROR || status == GK_INDEX_ERROR || status == GK_MEMORY_ERROR)
    text += ": " + std::to_string(error.sizes[0]);
  if (status == GK_SIZE_ERROR || status == GK_INDEX_ERROR)
    text += " and " + std::to_string(error.sizes[1]);
  throw Failure(text, status);
}

int64_t LoadedModel::inferShapes(const GkBuffer *inputs, GkBuffer *outputs) const {
  auto function = reinterpret_cast<GkShapesFunction>(code.get() + compiled.code.shapes);
  int64_t workspaceBytes = 0;
  GkSizeError error = {};
  checkStatus(function(inputs, outputs, &workspaceBytes, &error), error);
  return workspaceBytes;
}

void LoadedModel::run(GkContext context, const GkBuffer *inputs, const GkBuffer *outputs,
                      void *workspace) const {
  auto function = reinterpret_cast<GkRunFunction>(code.get() + compiled.code.run);
  context.constants = constants.data();
  if (compiled.allocates && !context.allocator.allocate)
    context.allocator = getHeapAllocator();
  GkSizeError error = {};
  checkStatus(function(&context, inputs, outputs, workspace, &error), error);
}

} // namespace gk
