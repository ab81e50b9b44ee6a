include("${CMAKE_CURRENT_LIST_DIR}/../../devlibs/llvm-22/cmake/devlibsConfigVersion.cmake")
