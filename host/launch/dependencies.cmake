file(GLOB_RECURSE kernels CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/kernels/*")
photic_embed(kernel_files "${PROJECT_SOURCE_DIR}/kernels" ${kernels})
