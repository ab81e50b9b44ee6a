cmake_minimum_required(VERSION 3.18)
project(scan C)

find_package(devlibs REQUIRED)

foreach(wave 32 64)
  devlibs_select(gpu${wave} MCPU gfx1100 WAVE ${wave})
  add_executable(scan${wave}.hsaco ../lto/scan.c)
  target_link_libraries(scan${wave}.hsaco PRIVATE gpu${wave}::ocml gpu${wave}::ockl)
endforeach()
