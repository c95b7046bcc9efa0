# Each target compiles its reader again, instrumented, and the linker keeps that first copy of each
# symbol. Everything else comes from the ordinary build.
function(gk_add_reader_fuzzer name)
  cmake_parse_arguments(ARG "" "" "READER;LINK" ${ARGN})
  list(TRANSFORM ARG_READER PREPEND ${PROJECT_SOURCE_DIR}/lib/)
  add_executable(gk-fuzz-${name} EXCLUDE_FROM_ALL ${ARG_UNPARSED_ARGUMENTS} ${ARG_READER})
  gk_use_internal_headers(gk-fuzz-${name})
  set_target_properties(gk-fuzz-${name} PROPERTIES UNITY_BUILD OFF)
  set(flags -fsanitize=fuzzer,address,undefined -fno-sanitize=function,vptr -fno-sanitize-recover=all)
  target_compile_options(gk-fuzz-${name} PRIVATE ${flags} -g1 -O1)
  target_link_options(gk-fuzz-${name} PRIVATE ${flags} LINKER:--allow-multiple-definition)
  target_link_libraries(gk-fuzz-${name} PRIVATE ${ARG_LINK})
endfunction()

find_package(nlohmann_json REQUIRED)

gk_add_reader_fuzzer(npy NpyFuzzer.cpp READER Runtime/Npy.cpp Runtime/Array.cpp LINK gk::Runtime)
gk_add_reader_fuzzer(profile ProfileFuzzer.cpp JsonMutator.cpp
  READER Expand/Target/Target.cpp
  LINK gk::Expand nlohmann_json::nlohmann_json
)
gk_add_reader_fuzzer(kernel-json KernelJsonFuzzer.cpp JsonMutator.cpp
  READER Translate/SourceOp.cpp Translate/KernelJson/Description.cpp Translate/KernelJson/Import.cpp
         Translate/KernelJson/Rules.cpp
  LINK gk::Translate gk::Expand nlohmann_json::nlohmann_json
)

if(GK_ENABLE_ONNX)
  find_package(Protobuf REQUIRED)
  find_package(ONNX REQUIRED NO_SYSTEM_ENVIRONMENT_PATH)
  file(GLOB onnx_reader RELATIVE ${PROJECT_SOURCE_DIR}/lib CONFIGURE_DEPENDS
       ${PROJECT_SOURCE_DIR}/lib/Translate/Onnx/*.cpp)
  list(REMOVE_ITEM onnx_reader Translate/Onnx/Disabled.cpp)
  gk_add_reader_fuzzer(onnx OnnxFuzzer.cpp OnnxMutator.cpp
    READER Translate/SourceOp.cpp Translate/TransformerRules.cpp ${onnx_reader}
    LINK gk::Translate gk::Expand
         $<TARGET_NAME_IF_EXISTS:onnx_proto> $<TARGET_NAME_IF_EXISTS:ONNX::onnx_proto>
  )
  # Its many sources share their headers.
  set_target_properties(gk-fuzz-onnx PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE BATCH
                                                UNITY_BUILD_BATCH_SIZE 0)
endif()
