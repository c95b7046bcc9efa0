gk_add_library(Dialect
  Builder.cpp
  BuilderFormulas.cpp
  BuilderViews.cpp
  CombiningOps.cpp
  Dialect.cpp
  ElementwiseFolding.cpp
  ElementwiseOps.cpp
  IndexingOps.cpp
  KernelOps.cpp
  OpSupport.cpp
  ShapeOps.cpp
  Shapes.cpp
  SizeOps.cpp
  Sizes.cpp
  ViewOps.cpp
  DEPENDS gkPrimitivesIncGen gkShapeIncGen
)
