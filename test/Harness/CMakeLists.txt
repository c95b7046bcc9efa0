gk_add_library(Harness
  Bounds.cpp
  Calls.cpp
  Check.cpp
  Data.cpp
  PlaceEdits.cpp
  ScheduleEdits.cpp
  Stages.cpp
  LINK gk::Compile gk::Interpreter
)
# Tests make and read their data with the interpreter's own tensors.
target_include_directories(gkHarness PUBLIC . ${PROJECT_SOURCE_DIR}/lib/Interpreter)

gk_add_executable(gk-check gk-check.cpp LINK gk::Harness)
