include("${CMAKE_CURRENT_LIST_DIR}/../../devlibs/sample/llvm-22/cmake/devlibsConfigVersion.cmake")
