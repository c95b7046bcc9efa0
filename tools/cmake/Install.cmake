# What other projects see: the gk:: targets, the installed tree and the packages.

# Appends to `list` the targets of one type that a folder, or any below it, defines.
function(gk_find_targets list type folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target ${targets})
    get_target_property(its_type ${target} TYPE)
    if(its_type STREQUAL type)
      list(APPEND ${list} ${target})
    endif()
  endforeach()
  get_directory_property(folders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(inner ${folders})
    gk_find_targets(${list} ${type} ${inner})
  endforeach()
  set(${list} ${${list}} PARENT_SCOPE)
endfunction()

gk_find_targets(gk_libraries STATIC_LIBRARY lib)
gk_find_targets(gk_libraries STATIC_LIBRARY passes)
gk_find_targets(gk_programs EXECUTABLE tools)
list(REMOVE_ITEM gk_programs gk-bench-pair) # As large as a compiler, and only for developers.

# Every other library links gkRuntime or gkDialect.
foreach(target gkC gkCRuntime gkRuntime gkDialect)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endforeach()
target_compile_features(gkRuntime INTERFACE cxx_std_20)
target_compile_features(gkDialect INTERFACE cxx_std_20)
target_include_directories(gkDialect SYSTEM INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include;${MLIR_INCLUDE_DIRS};${LLVM_INCLUDE_DIRS}>")
foreach(program ${gk_programs})
  add_executable(gk::${program} ALIAS ${program})
endforeach()

if(NOT PROJECT_IS_TOP_LEVEL)
  set(GraphKernel_INCLUDE_DIR ${PROJECT_SOURCE_DIR}/include CACHE INTERNAL "For TableGen")
  return()
endif()

set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "Where libraries are installed")
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/GraphKernel)

# A user's compiler may have another OpenMP than the one that compiled the runtime.
find_package(OpenMP REQUIRED COMPONENTS CXX)
set_property(TARGET gkRuntime PROPERTY INTERFACE_LINK_LIBRARIES
  $<BUILD_INTERFACE:$<LINK_ONLY:OpenMP::OpenMP_CXX>> "$<INSTALL_INTERFACE:${OpenMP_CXX_LIBRARIES}>")

# Users name only the libraries that have public headers. The rest come as their dependencies.
set(public_libraries C CRuntime Compile Dialect Engine Expand Passes Runtime)
foreach(target ${gk_libraries} gkC gkCRuntime)
  string(REGEX REPLACE ^gk "" name ${target})
  if(NOT name IN_LIST public_libraries)
    set(name detail::${name})
  endif()
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
endforeach()
install(TARGETS ${gk_libraries} EXPORT GraphKernelLibraries
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
foreach(target ${gk_programs} gkC GraphKernelPlugin)
  set_property(TARGET ${target} PROPERTY INSTALL_RPATH $ORIGIN/${bin_to_lib} ${LLVM_LIBRARY_DIR})
  # Unlike a RUNPATH, an RPATH also finds what the libraries in the tarball need in turn.
  target_link_options(${target} PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--disable-new-dtags>)
endforeach()
set_target_properties(${gk_programs} PROPERTIES INTERFACE_LINK_LIBRARIES "")
install(TARGETS ${gk_programs} gkC gkCRuntime EXPORT GraphKernelTools
        RUNTIME_DEPENDENCY_SET gk_dependencies INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/gk-bench TYPE BIN)
install(TARGETS GraphKernelPlugin DESTINATION ${CMAKE_INSTALL_LIBDIR})

install(DIRECTORY include/gk ${PROJECT_BINARY_DIR}/include/gk TYPE INCLUDE
        FILES_MATCHING PATTERN *.h PATTERN *.td PATTERN *.h.inc
        PATTERN CMakeFiles EXCLUDE PATTERN ABI.h.inc EXCLUDE)
install(DIRECTORY lib/Expand/Target/Profiles/ DESTINATION ${CMAKE_INSTALL_DATADIR}/graphkernel/profiles)
install(DIRECTORY docs/ TYPE DOC)
install(FILES LICENSE TYPE DOC)

foreach(set GraphKernelLibraries GraphKernelTools)
  install(EXPORT ${set} NAMESPACE gk:: DESTINATION ${package_dir})
endforeach()
configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/GraphKernelConfig.cmake.in
  package/GraphKernelConfig.cmake INSTALL_DESTINATION ${package_dir}
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(package/GraphKernelConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_dir})

# Only the tarball has these: every library that the tools load, but for those of any Linux.
include(Licences)
install(RUNTIME_DEPENDENCY_SET gk_dependencies PRE_EXCLUDE_REGEXES ${GK_SYSTEM_LIBRARIES}
        LIBRARY COMPONENT Dependencies EXCLUDE_FROM_ALL)
gk_install_licences(TARGETS ${gk_programs} gkC DESTINATION ${CMAKE_INSTALL_DOCDIR}/licences
                    COMPONENT Dependencies EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME graphkernel)
set(CPACK_PACKAGE_CONTACT "The GraphKernel maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "A tensor compiler on MLIR")
set(CPACK_PACKAGE_DESCRIPTION "Expands graphs of tensor ops, fuses them, and compiles them for CPUs.")
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/PackageOptions.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "libmlir-22-dev, libonnx-dev, libprotobuf-dev, libdlpack-dev, mlir-22-tools, python3 (>= 3.10)")
include(CPack)
