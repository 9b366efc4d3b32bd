# polyglot_add_project(<target> PROJECT <folder> [GROUPS <name>...] [BUILD_OPTIONS <option>...] [PACKAGE_DIR <folder>])
#
# Makes an interface library with the project's C++ bindings. Whatever links to it is built after the bindings and the
# packages, and <target>_PACKAGE_DIR names the folder of the packages. See docs/integrations.md.

cmake_policy(PUSH)
cmake_policy(VERSION 3.21...4.0)

# This file is installed as <environment>/share/polyglot/cmake/PolyglotConfig.cmake.
get_filename_component(_polyglot_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
find_program(Polyglot_EXECUTABLE polyglot HINTS "${_polyglot_prefix}/bin" "${_polyglot_prefix}/Scripts"
    NO_CMAKE_FIND_ROOT_PATH)
unset(_polyglot_prefix)
if(NOT Polyglot_EXECUTABLE)
    set(Polyglot_FOUND FALSE)
    set(Polyglot_NOT_FOUND_MESSAGE "The polyglot command was not found. Set Polyglot_EXECUTABLE.")
endif()

function(polyglot_add_project target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "PROJECT;PACKAGE_DIR" "GROUPS;BUILD_OPTIONS")
    if(NOT arg_PROJECT OR arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "Call polyglot_add_project(<target> PROJECT <folder> [GROUPS <name>...] ...)")
    endif()
    set(work "${CMAKE_CURRENT_BINARY_DIR}/${target}")
    if(NOT arg_PACKAGE_DIR)
        set(arg_PACKAGE_DIR "${work}/packages")
    endif()
    get_filename_component(project "${arg_PROJECT}" ABSOLUTE)
    get_filename_component(packages "${arg_PACKAGE_DIR}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
    list(TRANSFORM arg_GROUPS PREPEND "--group=")
    set(generate "${Polyglot_EXECUTABLE}" generate "${project}" --out "${work}" --lang cpp ${arg_GROUPS})

    # Ninja must know the headers' names in advance, and an IDE wants the headers before the first build.
    execute_process(COMMAND ${generate} OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
    file(STRINGS "${work}/cpp/.polyglot-files" headers)
    list(TRANSFORM headers PREPEND "${work}/cpp/")
    file(GLOB settings "${project}/polyglot.toml" "${project}/putki-compiler.config")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${settings} "${Polyglot_EXECUTABLE}")

    # Unchanged output is not rewritten, so each rule's own result is a stamp.
    add_custom_command(
        OUTPUT "${work}/bindings.stamp"
        BYPRODUCTS ${headers}
        COMMAND ${generate}
        COMMAND "${Polyglot_EXECUTABLE}" inputs "${project}" --schemas
            --depfile "${work}/bindings.d" --target "${work}/bindings.stamp"
        COMMAND "${CMAKE_COMMAND}" -E touch "${work}/bindings.stamp"
        DEPENDS "${Polyglot_EXECUTABLE}"
        DEPFILE "${work}/bindings.d"
        COMMENT "Generating bindings for ${target}"
        VERBATIM)
    # The packages are listed with the inputs, so that one that goes missing is built again.
    add_custom_command(
        OUTPUT "${work}/packages.stamp"
        COMMAND "${Polyglot_EXECUTABLE}" build "${project}" --out "${packages}" ${arg_GROUPS} ${arg_BUILD_OPTIONS}
        COMMAND "${Polyglot_EXECUTABLE}" inputs "${project}" --packages-in "${packages}"
            --depfile "${work}/packages.d" --target "${work}/packages.stamp"
        COMMAND "${CMAKE_COMMAND}" -E touch "${work}/packages.stamp"
        DEPENDS "${Polyglot_EXECUTABLE}"
        DEPFILE "${work}/packages.d"
        COMMENT "Building packages for ${target}"
        VERBATIM)
    add_custom_target(${target}_polyglot DEPENDS "${work}/bindings.stamp" "${work}/packages.stamp")

    add_library(${target} INTERFACE)
    add_dependencies(${target} ${target}_polyglot)
    target_include_directories(${target} INTERFACE "${work}/cpp")
    target_compile_features(${target} INTERFACE cxx_std_20)
    set(${target}_PACKAGE_DIR "${packages}" PARENT_SCOPE)
endfunction()

cmake_policy(POP)
