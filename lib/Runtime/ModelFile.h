// Saved models. docs/saving.md describes the format.

#ifndef GK_LIB_RUNTIME_MODELFILE_H
#define GK_LIB_RUNTIME_MODELFILE_H

#include "LoadedModel.h"
#include "OutputFile.h"

namespace gk {

inline constexpr std::string_view savedModelExtension = ".gkm";

/// Whether the file has that extension, or starts as a saved model does.
bool isSavedModel(const std::filesystem::path &path);

uint64_t countSavedBytes(const CompiledModel &model);

/// Only a reader that knows `key` takes the file for whole.
void writeSavedModel(const CompiledModel &model, OutputFile &file, std::string_view key = "");

/// Maps the weights. It throws, naming the file, unless that is whole and this host can run it.
std::shared_ptr<const LoadedModel> loadSavedModel(const std::filesystem::path &path,
                                                  std::string_view key = "");

} // namespace gk

#endif // GK_LIB_RUNTIME_MODELFILE_H
