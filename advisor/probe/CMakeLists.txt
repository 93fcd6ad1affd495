ov_add_probe(ov-launch EXECUTABLE launch.c child.c guards.c)
ov_add_probe(ov-rank EXECUTABLE rank.c child.c)

file(GLOB openmp_sources CONFIGURE_DEPENDS openmp/*.c)
ov_add_probe(libov-openmp.so MODULE ${openmp_sources})
target_link_libraries(libov-openmp.so PRIVATE ${CMAKE_DL_LIBS} pthread)

ov_add_probe(libov-mpi.so MODULE mpi_calls.c openmp/loaded.c)
target_link_libraries(libov-mpi.so PRIVATE ${CMAKE_DL_LIBS})

ov_add_probe(ov-timer.so MODULE timer.c)
target_link_libraries(ov-timer.so PRIVATE ${CMAKE_DL_LIBS} pthread rt)

ov_add_probe(ov-shim.so MODULE shim.c)

# Embedded as source, for the user's compiler. Built here only to be warned about and linted.
add_library(ov_flop_runtime OBJECT flop_runtime.c)
target_link_libraries(ov_flop_runtime PRIVATE ov_language ov_warnings)
