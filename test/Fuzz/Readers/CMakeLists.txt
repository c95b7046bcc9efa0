# Each target compiles its reader again, instrumented, and the linker keeps that first copy of each
# symbol. Everything else comes from the ordinary build.
function(gk_add_reader_fuzzer name)
  cmake_parse_arguments(ARG "" "" "READER;LINK" ${ARGN})
  list(TRANSFORM ARG_READER PREPEND ${PROJECT_SOURCE_DIR}/lib/)
  add_executable(gk-fuzz-${name} EXCLUDE_FROM_ALL ${ARG_UNPARSED_ARGUMENTS} ${ARG_READER})
  gk_use_internal_headers(gk-fuzz-${name})
  set_target_properties(gk-fuzz-${name} PROPERTIES UNITY_BUILD OFF)
  set(flags -fsanitize=fuzzer,address,undefined -fno-sanitize=function,vptr -fno-sanitize-recover=all)
  target_compile_options(gk-fuzz-${name} PRIVATE ${flags} -g1)
  target_link_options(gk-fuzz-${name} PRIVATE ${flags} LINKER:--allow-multiple-definition)
  target_link_libraries(gk-fuzz-${name} PRIVATE ${ARG_LINK})
endfunction()

find_package(nlohmann_json REQUIRED)

gk_add_reader_fuzzer(npy NpyFuzzer.cpp READER Runtime/Npy.cpp Runtime/Array.cpp LINK gk::Runtime)
gk_add_reader_fuzzer(profile ProfileFuzzer.cpp JsonMutator.cpp
  READER Expand/Target.cpp
  LINK gk::Expand nlohmann_json::nlohmann_json
)
gk_add_reader_fuzzer(kernel-json KernelJsonFuzzer.cpp JsonMutator.cpp
  READER Translate/SourceOp.cpp Translate/KernelJson/Description.cpp Translate/KernelJson/Import.cpp
         Translate/KernelJson/Rules.cpp
  LINK gk::Translate gk::Expand nlohmann_json::nlohmann_json
)
