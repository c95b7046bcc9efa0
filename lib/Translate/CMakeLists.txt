find_package(nlohmann_json 3.11 REQUIRED)

gk_add_library(Translate
  SourceOp.cpp
  KernelJson/Description.cpp
  KernelJson/Export.cpp
  KernelJson/ExportedOps.cpp
  KernelJson/Import.cpp
  KernelJson/Rules.cpp
  LINK gk::Dialect
)
target_link_libraries(gkTranslate PRIVATE nlohmann_json::nlohmann_json)
