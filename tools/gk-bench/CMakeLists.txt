# gk-bench is a Python zip application: a "#!" line, and then an archive of the package.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.py *.mlir)
set(program ${PROJECT_BINARY_DIR}/bin/gk-bench)
set(parts ${CMAKE_CURRENT_BINARY_DIR}/interpreter.txt ${CMAKE_CURRENT_BINARY_DIR}/package.zip)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/interpreter.txt "#!/usr/bin/env python3\n")
add_custom_command(OUTPUT ${program}
  COMMAND ${CMAKE_COMMAND} -E tar cf ${CMAKE_CURRENT_BINARY_DIR}/package.zip --format=zip ${sources}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/bin
  COMMAND ${CMAKE_COMMAND} -E cat ${parts} > ${program}
  COMMAND chmod +x ${program}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS ${sources}
  VERBATIM
)
add_custom_target(gk-bench ALL DEPENDS ${program})

gk_add_executable(gk-bench-pair gk-bench-pair.cpp LINK gk::ToolCommon)
add_dependencies(gk-bench gk-bench-pair gk-opt gk-run)
