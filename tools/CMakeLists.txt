add_subdirectory(common)
add_subdirectory(test)
add_subdirectory(debug/model)
add_subdirectory(cli)
