gk_add_library(Analysis
  Extent.cpp
  SizeAnalysis.cpp
  LINK gk::Dialect
)
