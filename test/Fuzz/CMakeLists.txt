gk_add_executable(gk-fuzz
  ElementwiseSteps.cpp
  Graph.cpp
  Steps.cpp
  gk-fuzz.cpp
  LINK gk::Harness
)

option(GK_FUZZ_READERS "Define the libFuzzer targets, which need Clang" OFF)
if(GK_FUZZ_READERS)
  add_subdirectory(Readers)
endif()
