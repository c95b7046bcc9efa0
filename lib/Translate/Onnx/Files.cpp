// Finds and reads a tensor's external data, which must lie with its model.

#include "Files.h"

#include "../../Dialect/OpSupport.h"
#include "../SourceOp.h"
#include "Dialect/Resources.h"

#include "llvm/ADT/StringExtras.h"

#include <filesystem>
#include <fstream>

using namespace mlir;
using namespace gk;
using namespace gk::onnx_import;
using llvm::Expected;
namespace fs = std::filesystem;

static bool isWithin(const fs::path &file, const fs::path &folder) {
  return !folder.empty() && std::ranges::mismatch(folder, file).in1 == folder.end();
}

/// The folders into which the links beside a model may lead, if it is a link itself.
///
/// In Hugging Face's cache, each file is a link into CACHE/models--NAME/blobs. A blob there may in
/// turn be a link into CACHE/blobs/XX, which all models share.
static SmallVector<fs::path> getLinkedFolders(const fs::path &model, const fs::path &folder) {
  std::error_code error;
  fs::path target = fs::read_symlink(model, error);
  if (error)
    return {};
  fs::path next = fs::canonical((folder / target).parent_path(), error);
  SmallVector<fs::path> folders{fs::canonical(model, error).parent_path()};
  if (next.parent_path().filename() == "blobs")
    folders.push_back(next.parent_path());
  if (next.filename() == "blobs") {
    folders.push_back(next);
    if (StringRef(next.parent_path().filename().string()).contains("--"))
      folders.push_back(next.parent_path().parent_path() / "blobs");
  }
  return folders;
}

/// The file at `location`, with links followed.
static Expected<fs::path> findExternalFile(const std::string &location, const fs::path &model) {
  if (model.empty())
    return mistake("its data is in the file {0}, but the model has no folder", quote(location));
  std::error_code error;
  fs::path folder = fs::canonical(fs::absolute(model, error).parent_path(), error);
  fs::path written = (folder / location).lexically_normal();
  fs::path file = fs::weakly_canonical(written, error);
  auto holdsFile = [&](const fs::path &allowed) { return isWithin(file, allowed); };
  if (fs::path(location).is_absolute() || !isWithin(written, folder) ||
      (!error && !holdsFile(folder) && llvm::none_of(getLinkedFolders(model, folder), holdsFile)))
    return mistake("its data file {0} lies outside the model's folder", quote(location));
  if (error || !fs::is_regular_file(file, error))
    return mistake("cannot read its data file {0}: {1}", quote(location),
                   error ? error.message() : "not a regular file");
  return file;
}

std::set<std::string> onnx_import::listDataFiles(const onnx::GraphProto &graph,
                                                 StringRef modelPath) {
  std::set<std::string> paths;
  for (const onnx::TensorProto &tensor : graph.initializer())
    for (const onnx::StringStringEntryProto &entry : tensor.external_data())
      if (entry.key() == "location")
        paths.insert(fs::path(modelPath.str()).replace_filename(entry.value()).string());
  return paths;
}

Expected<AsmResourceBlob> onnx_import::readExternalData(const onnx::TensorProto &tensor,
                                                        StringRef modelPath, uint64_t bytes) {
  std::string location;
  uint64_t offset = 0, length = bytes;
  for (const onnx::StringStringEntryProto &entry : tensor.external_data()) {
    if (entry.key() == "location")
      location = entry.value();
    if ((entry.key() == "offset" && !llvm::to_integer(entry.value(), offset, 10)) ||
        (entry.key() == "length" && !llvm::to_integer(entry.value(), length, 10)))
      return mistake("its data's {0} is {1}, which is no count", entry.key(), quote(entry.value()));
  }
  if (length != bytes)
    return mistake("it needs {0} bytes, but its data has {1}", bytes, length);
  Expected<fs::path> path = findExternalFile(location, modelPath.str());
  if (!path)
    return path.takeError();
  std::ifstream file(*path, std::ios::binary);
  if (!file)
    return mistake("cannot read its data file {0}: {1}", quote(location),
                   llvm::errnoAsErrorCode().message());
  std::string start(lfsPointerStart.size(), 0);
  if (file.read(start.data(), std::ssize(start)); start == lfsPointerStart)
    return mistake("its data file {0} {1}", quote(location), lfsPointerAdvice);
  std::error_code error;
  uint64_t size = fs::file_size(*path, error);
  if (error || offset > size || length > size - offset)
    return mistake("its data, {0} bytes from offset {1}, runs past the end of {2}", length, offset,
                   quote(location));
  AsmResourceBlob blob = allocateBlob(length);
  file.clear();
  file.seekg(static_cast<std::streamoff>(offset));
  if (!file.read(blob.getMutableData().data(), static_cast<std::streamsize>(length)))
    return mistake("cannot read its data file {0} to the end", quote(location));
  return blob;
}
