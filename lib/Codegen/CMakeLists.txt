gk_add_library(Codegen
  Emit/Code.cpp
  Emit/Lanes.cpp
  Emit/Point.cpp
  Emit/Tiling.cpp
  Entry/BufferPlan.cpp
  Entry/EntryCode.cpp
  Entry/EntryPoints.cpp
  Entry/Task.cpp
  Lower.cpp
  Machine.cpp
  Math/Arithmetic.cpp
  Math/Avx512.cpp
  Math/Conversion.cpp
  Math/ElementMath.cpp
  Math/Exponential.cpp
  Math/Logarithm.cpp
  Math/Power.cpp
  Math/Trigonometry.cpp
  Math/Vec.cpp
  Schedules/Map.cpp
  Schedules/MatMul.cpp
  Schedules/Packing.cpp
  Schedules/Reduction.cpp
  Schedules/Schedule.cpp
  Schedules/Sequential.cpp
  Schedules/Split.cpp
  Schedules/Sweeps.cpp
  Schedules/Transpose.cpp
  LINK gk::Fusion)
target_include_directories(gkCodegen PRIVATE ..)
gk_optimise(TARGET gkCodegen)
