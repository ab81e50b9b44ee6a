# This variant's files, under the target names that ROCm's own package gives them.
set(AMD_DEVICE_LIBS_TARGETS @TARGETS@)
set_property(GLOBAL PROPERTY AMD_DEVICE_LIBS "${AMD_DEVICE_LIBS_TARGETS}")

foreach(_devlibs_name IN LISTS AMD_DEVICE_LIBS_TARGETS)
  set(_devlibs_file "${CMAKE_CURRENT_LIST_DIR}/${_devlibs_name}.bc")
  if(NOT TARGET ${_devlibs_name})
    add_library(${_devlibs_name} STATIC IMPORTED)
    set_property(TARGET ${_devlibs_name} PROPERTY IMPORTED_LOCATION "${_devlibs_file}")
  endif()
  get_property(_devlibs_taken TARGET ${_devlibs_name} PROPERTY IMPORTED_LOCATION)
  if(NOT _devlibs_taken STREQUAL _devlibs_file)
    message(FATAL_ERROR "devlibs: the target ${_devlibs_name} already exists, and is not "
      "${_devlibs_file}; ROCm's names can stand for one variant in each directory")
  endif()
endforeach()
