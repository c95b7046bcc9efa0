set(composite_families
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

# These are nearly all generated code that runs once an op, before expansion. They compile faster
# as one unit and unoptimised, which rules out the precompiled header.
add_library(gkCompositeOps OBJECT ${composite_families})
set_target_properties(gkCompositeOps PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(gkCompositeOps PRIVATE $<$<NOT:$<CONFIG:Release>>:-O0>)
add_dependencies(gkCompositeOps gkPrimitivesIncGen gkCompositesIncGen)

# Never built: it lists each file in compile_commands.json, for clang-tidy and editors.
add_library(gkCompositeOpsListed OBJECT EXCLUDE_FROM_ALL ${composite_families})
gk_use_mlir(gkCompositeOpsListed)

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
