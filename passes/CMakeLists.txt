gk_add_library(Passes
  ConversionPasses.cpp
  ExpandPass.cpp
  Registration.cpp
  LINK gk::Conversion gk::Expand
  DEPENDS gkPassesIncGen
)

add_library(GraphKernelPlugin MODULE MlirPlugin.cpp)
target_link_libraries(GraphKernelPlugin PUBLIC gk::Passes)
target_compile_definitions(GraphKernelPlugin PRIVATE GK_VERSION="${PROJECT_VERSION}")
gk_use_mlir(GraphKernelPlugin)
