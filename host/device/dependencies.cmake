find_package(OpenCL REQUIRED)
target_link_libraries(photic_core PUBLIC OpenCL::OpenCL)
