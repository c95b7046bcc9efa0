gk_add_library(Nest
  Access.cpp
  AxisOrder.cpp
  Blocks.cpp
  Caches.cpp
  Chain.cpp
  Contraction.cpp
  ContractionLoops.cpp
  CostModel.cpp
  Machine.cpp
  Nest.cpp
  NestBuilder.cpp
  Planner.cpp
  LINK gk::Runtime gk::Analysis
)
# It uses LLVM's namespace, whose names clash with MLIR's.
set_property(SOURCE Machine.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
