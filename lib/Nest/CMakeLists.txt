gk_add_library(Nest
  Access.cpp
  AxisOrder.cpp
  CostModel.cpp
  Machine.cpp
  Nest.cpp
  NestBuilder.cpp
  Planner.cpp
  LINK gk::Analysis
)
