// An option is listed once, with its pass. From there it reaches `PipelineOptions` and
// gk-pipeline, and if it is a `Flag`, gk-run, gk-compile and the C API too.

#ifndef GK_PASSES_OPTIONS_TD
#define GK_PASSES_OPTIONS_TD

include "mlir/Pass/PassBase.td"

// `value` stands for the value in --help. `audience` is an `Audience` of passes/OptionTable.h.
class Offered<string value, string audience> {
  string offer = "\"" # value # "\", Audience::" # audience;
}

class Flag<string member, string name, string type, string default, string help, string value = "",
           string audience = "Libraries">
    : Option<member, name, type, default, help>, Offered<value, audience>;

class ListFlag<string member, string name, string type, string help, string value,
               string audience = "Libraries">
    : ListOption<member, name, type, help>, Offered<value, audience>;

// A line of Options.inc for each option of a pass, which `PipelineOptions` holds as `group`.
class OptionRows<string group, PassBase pass> {
  string text = !interleave(!foreach(option, pass.options,
      "GK_OPTION(" # group # ", " # option.cppName # ", \"" # option.argument # "\", R\"(" #
      option.description # ")\", " #
      !if(!isa<Offered>(option), !cast<Offered>(option), Offered<"", "Pipelines">).offer # ")\n"),
      "");
}

#endif // GK_PASSES_OPTIONS_TD
