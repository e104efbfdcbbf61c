# Gives the libraries gcnsim::gcnsim (shared) and gcnsim::static, the program gcnsim::program, and gcnsim_add_tests().
include(${CMAKE_CURRENT_LIST_DIR}/gcnsim-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/gcnsim-add-tests.cmake)
