# Link your own files with ballast::main to get a ballast program that includes them.
enable_language(C)  # FindHDF5 needs it
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/targets.cmake)
