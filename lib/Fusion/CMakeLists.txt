gk_add_library(Fusion
  Bodies.cpp
  Describe.cpp
  Fuse.cpp
  GroupGraph.cpp
  Grouping.cpp
  LINK gk::Nest
)
