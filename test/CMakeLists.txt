configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_subdirectory(unit)

add_library(gkSwishPlugin MODULE ${PROJECT_SOURCE_DIR}/docs/examples/plugin/Swish.cpp)
target_link_libraries(gkSwishPlugin PUBLIC gk::Expand)
gk_use_mlir(gkSwishPlugin)
add_subdirectory(Harness)
add_subdirectory(Fuzz)
add_subdirectory(Proof)
