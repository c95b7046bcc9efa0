gk_add_library(Transforms
  ControlFlow.cpp
  ElementwiseRules.cpp
  Rewriting.cpp
  Rules.cpp
  SizeRules.cpp
  ViewRules.cpp
  Constants/Choice.cpp
  Constants/Facts.cpp
  Constants/Fold.cpp
  Layout/Channels.cpp
  Layout/ChannelsLast.cpp
  Layout/Convolution.cpp
  Layout/Epilogue.cpp
  Layout/Winograd.cpp
  LINK gk::Analysis gk::Expand gk::Runtime
)
