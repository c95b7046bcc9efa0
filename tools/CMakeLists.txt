gk_add_executable(gk-opt gk-opt/gk-opt.cpp LINK gk::Passes)
gk_add_executable(gk-translate gk-translate/gk-translate.cpp LINK gk::Translate)
# A plugin must share the program's op definitions.
set_target_properties(gk-opt PROPERTIES ENABLE_EXPORTS ON)
