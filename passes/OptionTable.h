// The options of Passes.td by name, for whatever takes them as text.

#ifndef GK_PASSES_OPTIONTABLE_H
#define GK_PASSES_OPTIONTABLE_H

#include "gk/Passes/Passes.h"

namespace gk {

/// Who takes an option. Each also takes those of the ones after it.
enum class Audience : uint8_t {
  Pipelines, ///< gk-pipeline.
  Programs,  ///< gk-run and gk-compile.
  Libraries, ///< The C API, and through it Python.
};

struct OptionInfo {
  llvm::StringRef name, help, valueName;
  Audience audience;
};

/// Calls `visit(info, field)` for each option that `audience` takes.
template <typename Visit>
void forEachOption(PipelineOptions &options, Audience audience, Visit visit) {
#define GK_OPTION(GROUP, MEMBER, ...)                                                              \
  if (OptionInfo info{__VA_ARGS__}; audience <= info.audience)                                     \
    visit(info, options.GROUP.MEMBER);
#include "gk/Passes/Options.inc"
#undef GK_OPTION
}

/// The options of `from` that another pass has too.
template <typename To, typename From>
To pickOptions(const From &from) {
  To to;
#define GK_OPTION(GROUP, MEMBER, ...)                                                              \
  if constexpr (requires { to.MEMBER = from.MEMBER; })                                             \
    to.MEMBER = from.MEMBER;
#include "gk/Passes/Options.inc"
#undef GK_OPTION
  return to;
}

/// An option's name outside pipelines, where a switch that is on by default is "no-NAME".
template <typename Field>
std::string getFlagName(const OptionInfo &info, const Field &initial) {
  if constexpr (std::is_same_v<Field, bool>)
    if (initial)
      return "no-" + info.name.str();
  return info.name.str();
}

/// Whether the field is that of a `ListOption`.
template <typename Field>
constexpr bool isListField = requires(Field field) { field.pop_back_val(); };

/// If `text` names an option that the pass which owns `anyOption` lacks, says which was meant.
std::optional<std::string> findUnknownOption(llvm::StringRef text,
                                             const llvm::cl::Option &anyOption);

/// For a module that will run here: our own code can check indices, whether or not the target
/// could.
PipelineOptions keepIndexChecks(PipelineOptions options);

} // namespace gk

#endif // GK_PASSES_OPTIONTABLE_H
