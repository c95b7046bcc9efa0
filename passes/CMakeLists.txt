gk_add_library(Passes
  ConversionPasses.cpp
  ExpandPass.cpp
  ExplainSizesPass.cpp
  FusePass.cpp
  LowerToLLVMPass.cpp
  OptionTable.cpp
  PackConstantsPass.cpp
  Pipeline.cpp
  SchedulePass.cpp
  LINK gk::Codegen gk::Conversion gk::Fusion gk::Transforms
  DEPENDS gkPassesIncGen
)

# Apart from the passes, which need neither the importers nor the JIT.
gk_add_library(Compile
  Compile/Compile.cpp
  Compile/Diagnostics.cpp
  Compile/Entry.cpp
  Compile/Read.cpp
  LINK gk::Engine gk::Passes gk::Translate
)

add_library(GraphKernelPlugin MODULE MlirPlugin.cpp)
target_link_libraries(GraphKernelPlugin PUBLIC gk::Passes)
target_compile_definitions(GraphKernelPlugin PRIVATE GK_VERSION="${PROJECT_VERSION}")
gk_use_mlir(GraphKernelPlugin)
