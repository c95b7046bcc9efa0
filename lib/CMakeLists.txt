add_subdirectory(Runtime)
add_subdirectory(Dialect)
add_subdirectory(Expand)
add_subdirectory(Codegen)
