file(GLOB kernels CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/kernels/*")
photic_embed(kernel_files ${kernels})
target_include_directories(photic_core PUBLIC "${PROJECT_SOURCE_DIR}/kernels")
