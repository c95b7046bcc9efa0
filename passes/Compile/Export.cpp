// Legalises a graph, and hands it to the writer of its target's format.

#include "Compile/Export.h"

#include "Compile/Steps.h"
#include "Formats.h"
#include "Translate/Onnx.h"
#include "gk/Runtime/Error.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Path.h"

#include <deque>

using namespace mlir;
using namespace gk;

static LogicalResult writeGkFile(ModuleOp module, const Profile &, const ExportFiles &files) {
  module.print(files.stream);
  return success();
}

static LogicalResult writeOnnxFile(ModuleOp module, const Profile &profile,
                                   const ExportFiles &files) {
  std::filesystem::path path = files.path.string() + ".data";
  OutputFile *data = nullptr;
  OnnxDataFile dataFile{.name = path.filename().string(), .isWanted = files.separatesWeights};
  if (!files.path.empty())
    dataFile.write = [&](StringRef bytes) {
      data = data ? data : &files.open(path);
      data->write(bytes);
    };
  return writeOnnx(*module.getOps<func::FuncOp>().begin(), profile, files.stream, dataFile);
}

namespace {

struct FileWriter {
  StringRef format, extension;
  LogicalResult (*write)(ModuleOp, const Profile &, const ExportFiles &);
};

constexpr std::array fileWriters = {FileWriter{"gk", ".mlir", writeGkFile},
                                    FileWriter{"onnx", ".onnx", writeOnnxFile}};

const FileWriter &getFileWriter(const Target &target) {
  return *std::ranges::find(fileWriters, target.getFormat().getName(), &FileWriter::format);
}

} // namespace

bool gk::isModelExtension(StringRef extension) {
  return llvm::any_of(fileWriters,
                      [&](const FileWriter &writer) { return writer.extension == extension; });
}

FailureOr<Target> gk::legalizeForFile(ModuleOp module, StringRef extension, PipelineOptions options,
                                      const ExpanderRegistry &registry) {
  Location nowhere = UnknownLoc::get(module.getContext());
  if (options.expand.target == "cpu" && extension == ".onnx")
    options.expand.target = "onnx";
  llvm::Expected<Target> target = loadTarget(options.expand.target);
  if (!target)
    return emitError(nowhere, llvm::toString(target.takeError()));
  if (const FileWriter &writer = getFileWriter(*target); writer.extension != extension)
    return emitError(nowhere) << "target '" << target->getName() << "' has the format '"
                              << writer.format << "', so its files end in " << writer.extension
                              << ", not in '" << extension << "'";
  if (failed(runPasses(module,
                       [&](OpPassManager &passes) { addLegalization(passes, options, registry); })))
    return failure();
  return *target;
}

LogicalResult gk::writeLegal(ModuleOp module, const Target &target, const ExportFiles &files) {
  return getFileWriter(target).write(module, target.getProfile(), files);
}

LogicalResult gk::writeModule(ModuleOp module, StringRef path, const PipelineOptions &options,
                              const ExpanderRegistry &registry) {
  if (failed(selectEntry(module)))
    return failure();
  FailureOr<Target> target =
      legalizeForFile(module, llvm::sys::path::extension(path), options, registry);
  if (failed(target))
    return failure();
  try {
    std::deque<OutputFile> files;
    auto open = [&](const std::filesystem::path &name) -> OutputFile & {
      return files.emplace_back(name);
    };
    llvm::raw_fd_ostream stream(open(path.str()).getDescriptor(), /*shouldClose=*/false);
    llvm::scope_exit forgive([&] {
      stream.flush();
      stream.clear_error();
    });
    if (failed(writeLegal(module, *target, {path.str(), stream, open})))
      return failure();
    stream.flush();
    if (stream.has_error())
      files.front().fail(stream.error().value());
    OutputFile::commitAll(llvm::to_vector(llvm::make_pointer_range(files)));
    return success();
  } catch (const RuntimeError &error) {
    return emitError(UnknownLoc::get(module.getContext()), error.what());
  }
}
