gk_add_library(Passes
  ExpandPass.cpp
  Registration.cpp
  LINK gk::Expand
  DEPENDS gkPassesIncGen
)
