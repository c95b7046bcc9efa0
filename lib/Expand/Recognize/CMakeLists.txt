gk_add_library(Recognize
  Arrange.cpp
  AttentionIdioms.cpp
  Binding.cpp
  Constants.cpp
  Digits.cpp
  Fitness.cpp
  Layout.cpp
  Masks.cpp
  Match.cpp
  Matcher.cpp
  Pattern.cpp
  Recognize.cpp
  SizeTable.cpp
  Terms.cpp
  Unfolder.cpp
  LINK gk::Analysis gk::Expand
)
