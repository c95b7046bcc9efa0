// Words a diagnostic so that its first line stands alone.

#include "Compile/Steps.h"

using namespace mlir;

static StringRef getLabel(DiagnosticSeverity severity) {
  switch (severity) {
  case DiagnosticSeverity::Note:
    return "note";
  case DiagnosticSeverity::Warning:
    return "warning";
  case DiagnosticSeverity::Remark:
    return "remark";
  case DiagnosticSeverity::Error:
    break;
  }
  return "error";
}

// Unlike MLIR's own handler, this quotes no source: in JSON, one line may be the whole file.
std::string gk::formatDiagnostic(const Diagnostic &diagnostic, StringRef file) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  Location location = diagnostic.getLocation();
  auto place = location->findInstanceOf<FileLineColLoc>();
  stream << (place ? place.getFilename().strref() : file);
  if (place && place.getLine() > 0)
    stream << ':' << place.getLine() << ':' << place.getColumn();
  stream << ": " << getLabel(diagnostic.getSeverity()) << ": ";
  if (auto name = location->findInstanceOf<NameLoc>())
    stream << "at '" << name.getName().strref() << "': ";
  stream << diagnostic << '\n';
  for (const Diagnostic &note : diagnostic.getNotes())
    stream << formatDiagnostic(note, file);
  return text;
}
