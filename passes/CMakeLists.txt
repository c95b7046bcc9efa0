gk_add_library(Passes
  ChainPass.cpp
  ConversionPasses.cpp
  Dot.cpp
  EmitPass.cpp
  Evaluator.cpp
  ExpandPass.cpp
  ExpandSettings.cpp
  ExplainSizesPass.cpp
  Formats.cpp
  FusePass.cpp
  LayoutPass.cpp
  LowerToLLVMPass.cpp
  OptimizePass.cpp
  OptionTable.cpp
  PackConstantsPass.cpp
  PartitionPass.cpp
  Pipeline.cpp
  PlanBuffersPass.cpp
  QuantizePass.cpp
  RecognizePass.cpp
  SchedulePass.cpp
  LINK gk::Codegen gk::Conversion gk::Engine gk::Fusion gk::Interpreter gk::OnnxWriter
       gk::Recognize gk::Transforms
  DEPENDS gkPassesIncGen
)

# Apart from the passes, which do not need the importers.
gk_add_library(Compile
  Compile/Check.cpp
  Compile/Compile.cpp
  Compile/Diagnostics.cpp
  Compile/Entry.cpp
  Compile/Export.cpp
  Compile/Read.cpp
  LINK gk::Passes gk::Translate
)

add_library(GraphKernelPlugin MODULE MlirPlugin.cpp)
target_link_libraries(GraphKernelPlugin PUBLIC gk::Passes)
target_compile_definitions(GraphKernelPlugin PRIVATE GK_VERSION="${PROJECT_VERSION}")
gk_use_mlir(GraphKernelPlugin)
