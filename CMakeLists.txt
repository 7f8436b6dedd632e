cmake_minimum_required(VERSION 3.25)
project(inkcast LANGUAGES CXX)

option(INKCAST_PYTHON "Build the Python extension" OFF)
option(INKCAST_PINNED "Take the pinned libraries even where the machine has its own" OFF)
option(INKCAST_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/libraries.cmake)
find_package(Threads REQUIRED)

add_compile_options(-Wall -Wextra)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS cpp/inkcast/*.cpp)
add_library(inkcast STATIC ${sources})
add_library(inkcast::inkcast ALIAS inkcast)
target_compile_features(inkcast PUBLIC cxx_std_20)
target_include_directories(inkcast PUBLIC cpp)
target_link_libraries(inkcast PUBLIC ${INKCAST_LIBRARIES} Threads::Threads)
# Without errno and traps the compiler may vectorise maths. Without contraction an expression
# rounds the same way wherever it is inlined. Highway picks the instruction set at run time.
target_compile_options(inkcast PRIVATE -fno-math-errno -fno-trapping-math -ffp-contract=off)

# Otherwise GCC copies arrays in 128-bit pieces, and the wider loads that follow stall on them.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-mmove-max=512 INKCAST_HAS_WIDE_MOVES)
if(INKCAST_HAS_WIDE_MOVES)
  target_compile_options(inkcast PRIVATE -mmove-max=512 -mstore-max=512)
endif()
# Some CPUs predict the evaluator's dispatch as a tree of branches, but not as one indirect jump.
set_property(SOURCE cpp/inkcast/expr/machine.cpp PROPERTY COMPILE_OPTIONS -fno-jump-tables)

if(INKCAST_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow)
  target_compile_options(inkcast PUBLIC ${sanitizers} -O1 -g1 -fno-omit-frame-pointer)
  target_link_options(inkcast PUBLIC ${sanitizers})
  # The evaluator is thousands of inlined SIMD wrappers, on which these checks take GCC minutes.
  # Its loads and stores are still checked against their buffers.
  set(slow_checks -fno-sanitize-address-use-after-scope
                  -fno-sanitize=alignment,null,object-size,pointer-overflow,vptr)
  set_property(SOURCE cpp/inkcast/expr/machine.cpp APPEND PROPERTY COMPILE_OPTIONS ${slow_checks})
endif()

if(INKCAST_PYTHON)
  include(cmake/extension.cmake)
endif()
