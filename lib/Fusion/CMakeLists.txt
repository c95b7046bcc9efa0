gk_add_library(Fusion
  Describe.cpp
  Fuse.cpp
  GroupGraph.cpp
  Grouping.cpp
  Sink.cpp
  LINK gk::Nest
)
