# The Python extension inkcast._core, and what is installed beside it.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 3 CONFIG REQUIRED)

file(GLOB bindings CONFIGURE_DEPENDS cpp/bindings/*.cpp)
pybind11_add_module(_core MODULE NO_EXTRAS ${bindings})
target_link_libraries(_core PRIVATE inkcast::inkcast)
# The bindings only pass arguments on, and compile much faster when lightly optimised.
target_compile_options(_core PRIVATE $<$<CONFIG:Release>:-O1>)
install(TARGETS _core DESTINATION inkcast)

if(INKCAST_BUNDLE)
  # RPATH, unlike RUNPATH, comes before LD_LIBRARY_PATH, where another build's copies might be.
  target_link_options(_core PRIVATE LINKER:--disable-new-dtags)
  set_target_properties(_core PROPERTIES INSTALL_RPATH "$ORIGIN/_libs")
  install(DIRECTORY "${INKCAST_BUNDLE}/lib/" "${INKCAST_BUNDLE}/licenses" DESTINATION inkcast/_libs)
  file(GLOB notice "${pybind11_DIR}/../../../../pybind11-*.dist-info/licenses/LICENSE")
  install(FILES ${notice} DESTINATION inkcast/_libs/licenses/pybind11-${pybind11_VERSION})
else()
  set_target_properties(_core PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
