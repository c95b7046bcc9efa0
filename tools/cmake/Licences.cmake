# The licences of others' code in a package that carries its libraries.

# Any Linux has these, so no package carries them.
set(GK_SYSTEM_LIBRARIES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc[+][+])[.]so")

# gk_install_licences(TARGETS target... DESTINATION folder [option of install()...]) installs the
# licences of the shared libraries that the targets load, and of the headers that they hold.
function(gk_install_licences)
  cmake_parse_arguments(ARG "EXCLUDE_FROM_ALL" "DESTINATION;COMPONENT" "TARGETS" ${ARGN})
  list(TRANSFORM ARG_TARGETS REPLACE ".+" "$<TARGET_FILE:\\0>")
  if(ARG_COMPONENT)
    set(options COMPONENT ${ARG_COMPONENT})
  endif()
  if(ARG_EXCLUDE_FROM_ALL)
    list(APPEND options EXCLUDE_FROM_ALL)
  endif()
  install(CODE "
    include([[${CMAKE_CURRENT_FUNCTION_LIST_FILE}]])
    set(binaries [[${ARG_TARGETS}]])
    file(GET_RUNTIME_DEPENDENCIES MODULES \${binaries} RESOLVED_DEPENDENCIES_VAR libraries
         PRE_EXCLUDE_REGEXES \${GK_SYSTEM_LIBRARIES} ^libGraphKernel)
    gk_copy_licences([[${ARG_DESTINATION}]] \${libraries}
                     [[${nlohmann_json_DIR}/nlohmann_jsonConfig.cmake]]
                     [[${GK_XXHASH_INCLUDE_DIR}/xxhash.h]])" ${options})
endfunction()

# At install time: the copyright file of the Debian package that owns each file, and the common
# licences that it cites.
function(gk_copy_licences folder)
  cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  foreach(file ${ARGN})
    file(REAL_PATH ${file} file)
    # dpkg knows some files of /usr/lib as those of /lib.
    string(REGEX REPLACE ^/usr "" alias ${file})
    execute_process(COMMAND dpkg-query --search ${file} ${alias} OUTPUT_VARIABLE owner ERROR_QUIET)
    string(REGEX MATCH "^[^:,]+" package "${owner}")
    file(REAL_PATH /usr/share/doc/${package}/copyright copyright)
    if(NOT EXISTS ${copyright})
      message(WARNING "No Debian package has a licence for ${file}: add it to ${folder}")
      continue()
    endif()
    file(INSTALL DESTINATION ${folder} TYPE FILE RENAME ${package}.txt FILES ${copyright})
    file(READ ${copyright} text)
    string(REGEX MATCHALL "/usr/share/common-licenses/[-.A-Za-z0-9]*[A-Za-z0-9]" cited "${text}")
    foreach(licence ${cited})
      if(EXISTS ${licence})
        file(INSTALL ${licence} DESTINATION ${folder}/common-licenses FOLLOW_SYMLINK_CHAIN)
      endif()
    endforeach()
  endforeach()
endfunction()
