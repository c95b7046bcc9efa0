// Replaces one export of kernels with another.

#include "KernelFolder.h"

#include "gk/Runtime/Array.h"

namespace gk::tool {

static std::string nameKernelFile(size_t index) {
  return "kernel_" + std::to_string(index) + ".json";
}

/// An export's first line has a layout of its own, and ends with the kernel's number.
static bool isExported(llvm::StringRef opening, size_t index) {
  llvm::StringRef line = opening.split('\n').first;
  return line.starts_with(R"({"composite":true,"platform":"AKG",)") &&
         line.ends_with("_" + std::to_string(index) + "\",");
}

void writeKernelFolder(const std::filesystem::path &folder, llvm::ArrayRef<std::string> documents,
                       Outputs &outputs, llvm::raw_ostream &list) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error)
    throw RuntimeError(folder.string() + ": cannot write: " + error.message());
  for (const std::filesystem::directory_entry &entry :
       std::filesystem::directory_iterator(folder)) {
    std::string name = entry.path().filename();
    size_t index = 0;
    if (llvm::StringRef(name).split('_').second.split('.').first.getAsInteger(10, index) ||
        name != nameKernelFile(index))
      continue;
    std::string opening = readOpening(entry);
    if (index >= documents.size() && isExported(opening, index))
      outputs.remove(entry);
    if (index < documents.size() && !opening.empty() && !isExported(opening, index))
      throw RuntimeError(entry.path().string() +
                         ": cannot write: it is no kernel of an earlier export; move it away");
  }
  for (auto [index, document] : llvm::enumerate(documents)) {
    std::filesystem::path path = folder / nameKernelFile(index);
    OutputFile &file = outputs.add(path);
    file.write(document);
    file.close();
    list << path.native() << "\n";
  }
}

} // namespace gk::tool
