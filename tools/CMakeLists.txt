include_directories(.)

gk_add_library(ToolFiles Common/DebugFlags.cpp Common/Outputs.cpp Common/Signals.cpp
               LINK gk::Runtime)

gk_add_executable(gk-opt gk-opt/gk-opt.cpp LINK gk::Compile gk::ToolFiles)
gk_add_executable(gk-translate gk-translate/KernelFolder.cpp gk-translate/gk-translate.cpp
                  LINK gk::Compile gk::ToolFiles)

# Apart from the rest of Common, whose flags a library must not register.
gk_add_library(Describe Common/Describe.cpp Common/Progress.cpp LINK gk::Compile)
target_include_directories(gkDescribe PUBLIC .)

gk_add_library(ToolCommon Common/Model.cpp Common/PipelineFlags.cpp Common/Tool.cpp
               Common/Values.cpp LINK gk::Describe gk::ToolFiles)
set_property(SOURCE Common/Tool.cpp PROPERTY COMPILE_DEFINITIONS GK_VERSION="${PROJECT_VERSION}")

gk_add_executable(gk-run
  gk-run/Bench.cpp
  gk-run/Check.cpp
  gk-run/Flags.cpp
  gk-run/Footprint.cpp
  gk-run/Inputs.cpp
  gk-run/Limits.cpp
  gk-run/Report.cpp
  gk-run/Results.cpp
  gk-run/gk-run.cpp
  LINK gk::Interpreter gk::ToolCommon
)

# Each model's header carries a copy of the interface.
set(abi_header ${PROJECT_SOURCE_DIR}/include/gk/Runtime/ABI.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${abi_header})
file(READ ${abi_header} abi)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/include/gk/Runtime/ABI.h.inc
     CONTENT "R\"c(@abi@)c\"" @ONLY)
gk_add_executable(gk-compile
  gk-compile/Constants.cpp
  gk-compile/EntryPoints.cpp
  gk-compile/Header.cpp
  gk-compile/Linker.cpp
  gk-compile/ProcessorCheck.cpp
  gk-compile/WeightFile.cpp
  gk-compile/gk-compile.cpp
  LINK gk::ToolCommon
)

add_subdirectory(capi)
add_subdirectory(gk-bench)
if(GK_ENABLE_PYTHON)
  add_subdirectory(python)
endif()

# A plugin must share the program's op definitions.
set_target_properties(gk-compile gk-opt gk-run PROPERTIES ENABLE_EXPORTS ON)
