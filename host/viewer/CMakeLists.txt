file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(photic_command PRIVATE ${sources})

include(../optional_library.cmake)
photic_optional_library(photic_command SDL2 SDL2/SDL.h SDL2)
target_link_libraries(photic_command PUBLIC ${CMAKE_DL_LIBS})
