# Sets INKCAST_LIBRARIES to the targets that inkcast links, from the machine or from pinned builds.
# It is all of one or all of the other, since Embree and inkcast must share one TBB.
# With pinned builds, INKCAST_BUNDLE is the folder whose lib/ and licenses/ go into the package.

if(NOT INKCAST_PINNED)
  find_package(embree 4.4.1 CONFIG QUIET)
  find_package(TBB 2021 CONFIG QUIET)
  find_package(hwy 1.4 CONFIG QUIET)
  find_package(Eigen3 3.4...<6 CONFIG QUIET)
  find_package(FastFloat CONFIG QUIET)
  find_package(assimp CONFIG QUIET)
  find_package(meshoptimizer CONFIG QUIET)
  set(INKCAST_LIBRARIES embree TBB::tbb hwy::hwy Eigen3::Eigen FastFloat::fast_float
                        assimp::assimp meshoptimizer::meshoptimizer)
  set(missing "")
  foreach(library IN LISTS INKCAST_LIBRARIES)
    if(NOT TARGET ${library})
      list(APPEND missing ${library})
    endif()
  endforeach()
  if(NOT missing)
    return()
  endif()
  message(STATUS "Not found: ${missing}. Taking pinned builds of all the libraries.")
endif()

if(NOT (CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64"))
  message(FATAL_ERROR "The pinned libraries are for Linux on x86-64. Install those listed in "
                      "environment.yml and put their prefix in CMAKE_PREFIX_PATH.")
endif()

if(DEFINED ENV{XDG_CACHE_HOME})
  set(user_cache "$ENV{XDG_CACHE_HOME}")
else()
  set(user_cache "$ENV{HOME}/.cache")
endif()
set(INKCAST_CACHE "${user_cache}/inkcast" CACHE PATH "Where the pinned libraries are kept")

# The script holds the pins, so its hash names what it fetches.
set(fetch "${CMAKE_CURRENT_LIST_DIR}/fetch_libraries.py")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${fetch}")
file(SHA256 "${fetch}" hash)
string(SUBSTRING ${hash} 0 12 hash)
set(INKCAST_BUNDLE "${INKCAST_CACHE}/${hash}")

file(LOCK "${INKCAST_CACHE}" DIRECTORY)
if(NOT EXISTS "${INKCAST_BUNDLE}")
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
  cmake_path(GET Python_EXECUTABLE PARENT_PATH scripts)
  execute_process(
    COMMAND "${CMAKE_COMMAND}" -E env --modify "PATH=path_list_append:${scripts}"
            "${Python_EXECUTABLE}" "${fetch}" "${INKCAST_BUNDLE}"
    RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "Could not fetch the pinned libraries. That needs access to conda-forge, "
                        "and `pip install py-rattler patchelf` in ${Python_EXECUTABLE}. Or install "
                        "those listed in environment.yml and put their prefix in CMAKE_PREFIX_PATH.")
  endif()
endif()
file(LOCK "${INKCAST_CACHE}" DIRECTORY RELEASE)

add_library(inkcast::bundle INTERFACE IMPORTED GLOBAL)
target_include_directories(inkcast::bundle INTERFACE
  "${INKCAST_BUNDLE}/include" "${INKCAST_BUNDLE}/include/eigen3")
target_compile_definitions(inkcast::bundle INTERFACE HWY_SHARED_DEFINE)
foreach(name embree tbb hwy assimp meshoptimizer)
  target_link_libraries(inkcast::bundle INTERFACE "${INKCAST_BUNDLE}/lib/libinkcast_${name}.so")
endforeach()
set(INKCAST_LIBRARIES inkcast::bundle)
