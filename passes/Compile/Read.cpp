// Reads a module from a file of any format.

#include "Compile/Steps.h"
#include "Dialect/Limits.h"
#include "Runtime/ModelFile.h"
#include "Translate/KernelJson.h"

#include "Translate/Onnx.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace gk;

/// Protocol buffers' limit, and that of MLIR's offsets into text.
constexpr uint64_t maxFileBytes = (1ULL << 31) - 1;

/// Whether the text at `location` is the name of an op whose dialect the context lacks.
static bool isAtForeignOp(Location location, llvm::SourceMgr &sources) {
  auto place = dyn_cast<FileLineColLoc>(location);
  if (!place || place.getFilename() != sources.getMemoryBuffer(1)->getBufferIdentifier())
    return false;
  StringRef rest =
      sources.FindLocForLineAndColumn(1, place.getLine(), place.getColumn()).getPointer();
  StringRef dialect = rest.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
  return !dialect.empty() && llvm::isAlpha(dialect.front()) &&
         rest.drop_front(dialect.size()).starts_with(".") &&
         !location.getContext()->getOrLoadDialect(dialect);
}

static OwningOpRef<ModuleOp> readMlir(llvm::MemoryBufferRef file, MLIRContext &context) {
  FailureOr<llvm::MemoryBufferRef> text = limits::checkText(file, context);
  if (failed(text))
    return nullptr;
  context.loadDialect<GkDialect, func::FuncDialect>();
  // The parser reads up to a zero byte, and wants bytecode aligned.
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy(text->getBuffer(), text->getBufferIdentifier()), {});
  ScopedDiagnosticHandler addAdvice(&context, [&](Diagnostic &diagnostic) {
    if (isAtForeignOp(diagnostic.getLocation(), sources))
      diagnostic.attachNote() << "only gk ops compile: --convert-linalg-to-gk must convert every "
                                 "op of another dialect, or an expander must define it";
    return failure(); // The next handler reports it.
  });
  // Verifiers take the limits for granted.
  OwningOpRef<ModuleOp> module =
      parseSourceFile<ModuleOp>(sources, ParserConfig(&context, /*verifyAfterParse=*/false));
  if (!module || failed(limits::checkIR(*module)) || failed(mlir::verify(*module)))
    return nullptr;
  return module;
}

using Reader = OwningOpRef<ModuleOp> (*)(llvm::MemoryBufferRef, MLIRContext &);

constexpr std::pair<StringLiteral, Reader> formats[] = {
    {".mlir", readMlir},
    {".mlirbc", readMlir},
    {".json", importKernelJson},
    {".info", importKernelJson},
};

constexpr StringLiteral onnxExtension = ".onnx";
constexpr StringLiteral standardInput = "<stdin>";

static InFlightDiagnostic emitFileError(StringRef path, MLIRContext &context) {
  return emitError(FileLineColLoc::get(&context, path, 0, 0));
}

bool gk::isOnnxFile(StringRef path) { return path.ends_with_insensitive(onnxExtension); }

static OwningOpRef<ModuleOp> checkLimits(OwningOpRef<ModuleOp> module) {
  return module && succeeded(limits::checkIR(*module)) ? std::move(module) : nullptr;
}

static FailureOr<Reader> findReader(StringRef path, MLIRContext &context) {
  if (path == standardInput)
    return readMlir;
  for (auto [extension, reader] : formats)
    if (path.ends_with_insensitive(extension))
      return reader;
  return emitFileError(path, context)
         << "unknown format: expected a name that ends in one of "
         << llvm::join(llvm::make_first_range(formats), ", ") << ", " << onnxExtension;
}

OwningOpRef<ModuleOp> gk::readModule(llvm::MemoryBufferRef file, MLIRContext &context,
                                     const OnnxOptions &onnx) {
  if (onnx.isOnnx || isOnnxFile(file.getBufferIdentifier()))
    return checkLimits(importOnnx(file, context, onnx));
  if (!onnx.dims.empty() || !onnx.overrides.empty()) {
    emitFileError(file.getBufferIdentifier(), context)
        << "only an ONNX model has "
        << (onnx.dims.empty() ? "initializers to override" : "sizes to fix");
    return nullptr;
  }
  if (!onnx.overwrites.empty()) {
    emitFileError(file.getBufferIdentifier(), context)
        << "only an ONNX model takes 'overwrite'. In MLIR, give a result the attribute "
           "gk.overwrites";
    return nullptr;
  }
  FailureOr<Reader> read = findReader(file.getBufferIdentifier(), context);
  if (failed(read))
    return nullptr;
  OwningOpRef<ModuleOp> module = (*read)(file, context);
  return *read == readMlir ? std::move(module) : checkLimits(std::move(module));
}

OwningOpRef<ModuleOp> gk::readModule(StringRef path, MLIRContext &context,
                                     const OnnxOptions &onnx) {
  if (isSavedModel(path.str())) {
    emitFileError(path, context) << "this is a saved model, which has no graph: load it";
    return nullptr;
  }
  bool isOnnx = onnx.isOnnx || isOnnxFile(path);
  if (path != "-" && !isOnnx && failed(findReader(path, context)))
    return nullptr;
  if (uint64_t bytes = 0; !llvm::sys::fs::file_size(path, bytes) && bytes > maxFileBytes) {
    emitFileError(path, context) << "the file has " << bytes << " bytes: the limit is "
                                 << maxFileBytes;
    return nullptr;
  }
  if (isOnnx)
    return checkLimits(importOnnx(path, context, onnx));
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (file)
    return readModule(**file, context, onnx);
  emitFileError(path, context) << "cannot read: " << file.getError().message();
  return nullptr;
}
