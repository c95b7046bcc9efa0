# The built-in profiles become part of the library, cpu first.
set(embedded_profiles)
foreach(name cpu concat-only tile-only permute-squeeze npu-v1 npu-v2 onnx webnn tosa)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Target/Profiles/${name}.json)
  file(READ Target/Profiles/${name}.json json)
  string(APPEND embedded_profiles "{\"${name}\", R\"json(${json})json\"},\n")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/include/gk/Expand/BuiltinProfiles.inc
     CONTENT "@embedded_profiles@" @ONLY)

gk_add_library(Expand
  Cure.cpp
  Draft.cpp
  Expand.cpp
  Judge.cpp
  Kind.cpp
  Legalize.cpp
  Names.cpp
  Planner.cpp
  Plugin.cpp
  Precision.cpp
  Registry.cpp
  Report.cpp
  Reporting.cpp
  ResultTypes.cpp
  Seams.cpp
  Search.cpp
  SharedWeights.cpp
  Template.cpp
  TemplateAttributes.cpp
  TemplateExample.cpp
  TemplateFit.cpp
  TemplateLibrary.cpp
  Tidy.cpp
  Unroll.cpp
  Violation.cpp
  Expanders/Activation.cpp
  Expanders/Arithmetic.cpp
  Expanders/Attention.cpp
  Expanders/Code.cpp
  Expanders/ComplexPrimitives.cpp
  Expanders/Einsum.cpp
  Expanders/Expanders.cpp
  Expanders/Formulas.cpp
  Expanders/Gradient.cpp
  Expanders/Layer.cpp
  Expanders/Layout.cpp
  Expanders/Lookup.cpp
  Expanders/Loss.cpp
  Expanders/MathPrimitives.cpp
  Expanders/MergedAxes.cpp
  Expanders/Norm.cpp
  Expanders/Optimizer.cpp
  Expanders/Patch.cpp
  Expanders/Places.cpp
  Expanders/Pool.cpp
  Expanders/Quant.cpp
  Expanders/Random.cpp
  Expanders/Recurrence.cpp
  Expanders/Reduction.cpp
  Expanders/Resample.cpp
  Expanders/Resize.cpp
  Expanders/Selection.cpp
  Expanders/Sequence.cpp
  Expanders/Shape.cpp
  Expanders/Signal.cpp
  Expanders/Spellings.cpp
  Expanders/Statistics.cpp
  Expanders/Suppression.cpp
  Expanders/Taps.cpp
  Expanders/Training.cpp
  Expanders/ViewPrimitives.cpp
  Expanders/Alternatives/Activations.cpp
  Expanders/Alternatives/Alternatives.cpp
  Expanders/Alternatives/Axes.cpp
  Expanders/Alternatives/Carriers.cpp
  Expanders/Alternatives/Functions.cpp
  Expanders/Alternatives/Indexing.cpp
  Expanders/Alternatives/Logic.cpp
  Expanders/Alternatives/Norms.cpp
  Expanders/Alternatives/Operands.cpp
  Expanders/Alternatives/Products.cpp
  Expanders/Alternatives/Rebuilding.cpp
  Expanders/Alternatives/Reductions.cpp
  Expanders/Alternatives/Types.cpp
  Expanders/Alternatives/WindowedOp.cpp
  Expanders/Alternatives/Windows.cpp
  Target/Amendment.cpp
  Target/Chains.cpp
  Target/Constants.cpp
  Target/Format.cpp
  Target/GkFormat.cpp
  Target/Groups.cpp
  Target/Profile.cpp
  Target/ProfileReader.cpp
  Target/Partition.cpp
  Target/Target.cpp
  Target/Turns.cpp
  DEPENDS gkArgumentsIncGen
  LINK gk::Analysis gk::Dialect gk::Interpreter
)
