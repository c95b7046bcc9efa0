gk_add_library(Analysis
  Extent.cpp
  FlowOrder.cpp
  Remarks.cpp
  SizeAnalysis.cpp
  SizeFacts.cpp
  SizeWalk.cpp
  Symbols.cpp
  LINK gk::Dialect
)
