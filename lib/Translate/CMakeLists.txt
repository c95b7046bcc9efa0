find_package(nlohmann_json 3.11 REQUIRED)

# Apart from the rest, since the passes ask it what is legal, and it needs no protobuf.
gk_add_library(OnnxWriter
  OnnxWriter/ElementwiseRules.cpp
  OnnxWriter/FlowRules.cpp
  OnnxWriter/Format.cpp
  OnnxWriter/LayerRules.cpp
  OnnxWriter/Operands.cpp
  OnnxWriter/RecurrenceRules.cpp
  OnnxWriter/ReductionRules.cpp
  OnnxWriter/Schemas.cpp
  OnnxWriter/SelectionRules.cpp
  OnnxWriter/ShapeRules.cpp
  OnnxWriter/Writer.cpp
  LINK gk::Expand
)

gk_add_library(Translate
  SourceOp.cpp
  TransformerRules.cpp
  KernelJson/Attributes.cpp
  KernelJson/Convolution.cpp
  KernelJson/Description.cpp
  KernelJson/Export.cpp
  KernelJson/ExportedOps.cpp
  KernelJson/Import.cpp
  KernelJson/JsonOp.cpp
  KernelJson/Rules.cpp
  KernelJson/ScalarRules.cpp
  KernelJson/TrainingRules.cpp
  LINK gk::Dialect gk::Expand gk::Interpreter gk::OnnxWriter
)
target_link_libraries(gkTranslate PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

if(GK_ENABLE_ONNX)
  find_package(Protobuf REQUIRED)
  # A Python environment on PATH may hold an ONNX that was built with another protobuf.
  find_package(ONNX REQUIRED NO_SYSTEM_ENVIRONMENT_PATH)
  target_sources(gkTranslate PRIVATE
    Onnx/BlockRules.cpp
    Onnx/CodeRules.cpp
    Onnx/ControlRules.cpp
    Onnx/Evaluate.cpp
    Onnx/Files.cpp
    Onnx/ImageRules.cpp
    Onnx/Import.cpp
    Onnx/Inputs.cpp
    Onnx/Interface.cpp
    Onnx/KnownValues.cpp
    Onnx/ListRules.cpp
    Onnx/Lists.cpp
    Onnx/LookupRules.cpp
    Onnx/MicrosoftAttention.cpp
    Onnx/MicrosoftOperands.cpp
    Onnx/MicrosoftRules.cpp
    Onnx/Model.cpp
    Onnx/NarrowTypes.cpp
    Onnx/Node.cpp
    Onnx/NodeNames.cpp
    Onnx/Order.cpp
    Onnx/QuantRules.cpp
    Onnx/RandomRules.cpp
    Onnx/RecurrenceRules.cpp
    Onnx/Rules.cpp
    Onnx/SelectionRules.cpp
    Onnx/SequenceRules.cpp
    Onnx/ShapeRules.cpp
    Onnx/SignalRules.cpp
    Onnx/Tensors.cpp
    OnnxWriter/Proto.cpp
  )
  gk_group_by_folder(gkTranslate)
  # Newer releases put the target in a namespace.
  target_link_libraries(gkTranslate PRIVATE
    $<TARGET_NAME_IF_EXISTS:onnx_proto> $<TARGET_NAME_IF_EXISTS:ONNX::onnx_proto>)
else()
  target_sources(gkTranslate PRIVATE Onnx/Disabled.cpp)
endif()
