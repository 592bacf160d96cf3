target_include_directories(photic_core PUBLIC "${PROJECT_SOURCE_DIR}/kernels")
