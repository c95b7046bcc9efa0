gk_add_library(Analysis
  ControlFlow.cpp
  Extent.cpp
  FlowOrder.cpp
  FunctionSizes.cpp
  GivenNumbers.cpp
  Phases.cpp
  Ranges.cpp
  Remarks.cpp
  SizeAnalysis.cpp
  SizeFacts.cpp
  SizeWalk.cpp
  Symbols.cpp
  LINK gk::Dialect
)
