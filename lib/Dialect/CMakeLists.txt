# Nearly all of this is generated code that runs once an op, before expansion. It compiles several
# times faster as one unit and unoptimised, which rules out the precompiled header.
add_library(gkCompositeOps OBJECT
  ActivationOps.cpp
  ArithmeticOps.cpp
  GradientOps.cpp
  LayerOps.cpp
  LayoutOps.cpp
  LookupOps.cpp
  NormOps.cpp
  PoolOps.cpp
  ReductionOps.cpp
  TrainingOps.cpp
)
set_target_properties(gkCompositeOps PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(gkCompositeOps PRIVATE $<$<NOT:$<CONFIG:Release>>:-O0>)
add_dependencies(gkCompositeOps gkPrimitivesIncGen gkCompositesIncGen)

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
  Limits.cpp
  OpSupport.cpp
  ShapeOps.cpp
  ShapeRule.cpp
  Shapes.cpp
  SizeOps.cpp
  Sizes.cpp
  ViewOps.cpp
  $<TARGET_OBJECTS:gkCompositeOps>
  DEPENDS gkPrimitivesIncGen gkShapeIncGen gkCompositesIncGen
)
