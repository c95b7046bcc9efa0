"""`--models`: whole ONNX models in gk-run, ONNX Runtime and OpenVINO."""
