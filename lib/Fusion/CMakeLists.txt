gk_add_library(Fusion
  Access.cpp
  AxisOrder.cpp
  CostModel.cpp
  Describe.cpp
  Extent.cpp
  Fuse.cpp
  GroupGraph.cpp
  Grouping.cpp
  Nest.cpp
  NestBuilder.cpp
  Planner.cpp
  SizeAnalysis.cpp
  LINK gk::Dialect
)
