// Legalises a graph, and hands it to the writer of its target's format.

#include "Compile/Export.h"

#include "Compile/Steps.h"
#include "Conversion/Tosa.h"
#include "Dialect/Fallback.h"
#include "Dot.h"
#include "Expand/Target/Partition.h"
#include "Formats.h"
#include "Translate/Onnx.h"
#include "gk/Runtime/Error.h"

#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Path.h"

#include <deque>

using namespace mlir;
using namespace gk;

static LogicalResult writeMlirFile(ModuleOp module, const Profile &, const ExportFiles &files) {
  module.print(files.stream);
  return success();
}

static LogicalResult writeOnnxFile(ModuleOp module, const Profile &profile,
                                   const ExportFiles &files, const Profile *host) {
  std::filesystem::path path = files.path.string() + ".data";
  OutputFile *data = nullptr;
  OnnxDataFile dataFile{.name = path.filename().string(), .isWanted = files.separatesWeights};
  if (!files.path.empty())
    dataFile.write = [&](StringRef bytes) {
      data = data ? data : &files.open(path);
      data->write(bytes);
    };
  return writeOnnx(*module.getOps<func::FuncOp>().begin(), profile, files.stream, dataFile, host);
}

static LogicalResult writeOnnxFile(ModuleOp module, const Profile &profile,
                                   const ExportFiles &files) {
  return writeOnnxFile(module, profile, files, /*host=*/nullptr);
}

static LogicalResult writeTosaFile(ModuleOp module, const Profile &profile,
                                   const ExportFiles &files) {
  return succeeded(convertToTosa(module, profile)) ? writeMlirFile(module, profile, files)
                                                   : failure();
}

namespace {

struct FileWriter {
  StringRef format, extension;
  LogicalResult (*write)(ModuleOp, const Profile &, const ExportFiles &);
};

constexpr std::array fileWriters = {FileWriter{"gk", ".mlir", writeMlirFile},
                                    FileWriter{"onnx", ".onnx", writeOnnxFile},
                                    FileWriter{"tosa", ".mlir", writeTosaFile}};

const FileWriter &getFileWriter(const Target &target) {
  return *std::ranges::find(fileWriters, target.getFormat().getName(), &FileWriter::format);
}

} // namespace

bool gk::isModelExtension(StringRef extension) {
  return llvm::any_of(fileWriters,
                      [&](const FileWriter &writer) { return writer.extension == extension; });
}

static LogicalResult checkExtension(const Target &target, StringRef extension,
                                    MLIRContext *context) {
  const FileWriter &writer = getFileWriter(target);
  if (writer.extension == extension)
    return success();
  return emitError(UnknownLoc::get(context))
         << "target '" << target.getName() << "' has the format '" << writer.format
         << "', so its files end in " << writer.extension << ", not in '" << extension << "'";
}

FailureOr<LegalModule> LegalModule::get(ModuleOp module, PipelineOptions options,
                                        StringRef extension, const ExpanderRegistry &registry) {
  if (options.expand.target == "cpu" && extension == ".onnx")
    options.expand.target = "onnx";
  llvm::Expected<Target> target = loadTarget(options.expand.target);
  if (!target)
    return emitError(UnknownLoc::get(module.getContext()), llvm::toString(target.takeError()));
  if ((!extension.empty() && failed(checkExtension(*target, extension, module.getContext()))) ||
      failed(runPasses(module,
                       [&](OpPassManager &passes) { addLegalization(passes, options, registry); })))
    return failure();
  llvm::SmallVector<std::string> libraries = llvm::to_vector(listLibraries(options.expand));
  return LegalModule(module, *target, {.libraries = libraries, .plugins = options.expand.plugins},
                     registry);
}

static func::FuncOp getHost(ModuleOp module) { return *module.getOps<func::FuncOp>().begin(); }

static bool needsHost(ModuleOp module) {
  auto find = [](Operation *op) {
    return isForFallback(op) ? WalkResult::interrupt() : WalkResult::advance();
  };
  return module.walk(find).wasInterrupted();
}

OwningOpRef<ModuleOp> LegalModule::split() const {
  OwningOpRef<ModuleOp> copy = ModuleOp(module).clone();
  return needsHost(module) && failed(partition(*copy)) ? nullptr : std::move(copy);
}

FailureOr<std::string> LegalModule::draw() const {
  OwningOpRef<ModuleOp> copy = ModuleOp(module).clone();
  FailureOr<Signature> signature = readSignature(getHost(*copy));
  if (failed(signature) || failed(partition(*copy)))
    return failure();
  return drawGraph(getHost(*copy), *signature);
}

static LogicalResult printInto(OutputFile &file, function_ref<LogicalResult(raw_ostream &)> print) {
  llvm::raw_fd_ostream stream(file.getDescriptor(), /*shouldClose=*/false);
  llvm::scope_exit forgive([&] {
    stream.flush();
    stream.clear_error();
  });
  if (failed(print(stream)))
    return failure();
  stream.flush();
  if (stream.has_error())
    file.fail(stream.error().value());
  return success();
}

LogicalResult LegalModule::writePart(func::FuncOp part, const ExportFiles &files) const {
  OwningOpRef<ModuleOp> alone = ModuleOp::create(part.getLoc());
  alone->push_back(part.clone());
  getHost(*alone).setPublic();
  getHost(*alone)->removeAttr(partAttr);
  const FileWriter &writer = getFileWriter(target);
  std::filesystem::path path = files.path;
  path.replace_extension((part.getName().rsplit('_').second + writer.extension).str());
  OutputFile &file = files.open(path);
  LogicalResult written = printInto(file, [&](raw_ostream &stream) {
    return writer.write(*alone, target.getProfile(),
                        {path, stream, files.open, files.separatesWeights});
  });
  file.close();
  return written;
}

/// The host's ops become the standard's, so that any runtime can run the whole.
LogicalResult LegalModule::writeWithOnnxHost(ModuleOp whole, const ExportFiles &files) const {
  ExpandPassOptions forHost = options;
  forHost.target = "onnx-" + std::to_string(target.getProfile().opset);
  PassManager passes(whole.getContext(), func::FuncOp::getOperationName());
  passes.addPass(createExpandPass(forHost, registry));
  getHost(whole).walk([](Operation *op) { op->removeAttr(GkDialect::fallbackAttr); });
  if (failed(passes.run(getHost(whole))))
    return failure();
  Target host = llvm::cantFail(loadTarget(forHost.target));
  return writeOnnxFile(whole, target.getProfile(), files, &host.getProfile());
}

LogicalResult LegalModule::write(const ExportFiles &files) const {
  OwningOpRef<ModuleOp> whole = split();
  if (!whole)
    return failure();
  const FileWriter &writer = getFileWriter(target);
  if (!needsHost(module))
    return writer.write(*whole, target.getProfile(), files);
  for (func::FuncOp part : whole->getOps<func::FuncOp>())
    if (part->hasAttr(partAttr) && !files.path.empty() && failed(writePart(part, files)))
      return failure();
  if (writer.extension == ".onnx")
    return writeWithOnnxHost(*whole, files);
  whole->print(files.stream);
  return success();
}

LogicalResult LegalModule::save(StringRef path) const {
  if (failed(checkExtension(target, llvm::sys::path::extension(path), module->getContext())))
    return failure();
  try {
    std::deque<OutputFile> files;
    auto open = [&](const std::filesystem::path &name) -> OutputFile & {
      return files.emplace_back(name);
    };
    if (failed(printInto(open(path.str()),
                         [&](raw_ostream &stream) { return write({path.str(), stream, open}); })))
      return failure();
    OutputFile::commitAll(llvm::to_vector(llvm::make_pointer_range(files)));
    return success();
  } catch (const RuntimeError &error) {
    return emitError(UnknownLoc::get(module->getContext()), error.what());
  }
}

LogicalResult gk::writeModule(ModuleOp module, StringRef path, const PipelineOptions &options,
                              const ExpanderRegistry &registry) {
  if (failed(selectEntry(module)))
    return failure();
  FailureOr<LegalModule> legal =
      LegalModule::get(module, options, llvm::sys::path::extension(path), registry);
  return failed(legal) ? failure() : legal->save(path);
}
