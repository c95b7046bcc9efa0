gk_add_executable(gk-opt gk-opt/gk-opt.cpp LINK gk::Passes)
gk_add_executable(gk-translate gk-translate/gk-translate.cpp LINK gk::Translate)
