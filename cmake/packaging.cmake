# `cmake --install` and `cpack`. Neither builds anything: both take the `stet` that is there.
include(GNUInstallDirs)

install(TARGETS stet)

# The layout is the checkout's, so that the pages' links hold.
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY deploy docs examples TYPE DOC
  PATTERN ".*" EXCLUDE PATTERN __pycache__ EXCLUDE PATTERN node_modules EXCLUDE)

# The program prints these itself. They go straight to their place, so that an install by root
# leaves none of them in the build tree.
string(CONFIGURE [[
  function(stet_install_printed file)
    cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}/")
    set(written "$ENV{DESTDIR}${file}")
    message(STATUS "Installing: ${written}")
    cmake_path(GET written PARENT_PATH folder)
    file(MAKE_DIRECTORY "${folder}")
    execute_process(COMMAND "$<TARGET_FILE:stet>" ${ARGN}
      OUTPUT_FILE "${written}" COMMAND_ERROR_IS_FATAL ANY)
    file(CHMOD "${written}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
    set(CMAKE_INSTALL_MANIFEST_FILES ${CMAKE_INSTALL_MANIFEST_FILES} "${file}" PARENT_SCOPE)
  endfunction()

  stet_install_printed("@CMAKE_INSTALL_MANDIR@/man1/stet.1.gz" manual COMMAND gzip -9n)
  set(data "@CMAKE_INSTALL_DATADIR@")
  stet_install_printed("${data}/bash-completion/completions/stet" completion bash)
  stet_install_printed("${data}/fish/vendor_completions.d/stet.fish" completion fish)
  # Debian's zsh looks in one folder under /usr, and in another under /usr/local.
  if(CMAKE_INSTALL_PREFIX MATCHES "/usr$")
    stet_install_printed("${data}/zsh/vendor-completions/_stet" completion zsh)
  else()
    stet_install_printed("${data}/zsh/site-functions/_stet" completion zsh)
  endif()
]] stet_printed_files @ONLY)
install(CODE "${stet_printed_files}")

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
# Folders are made by the umask of whoever packs, which is not to reach the package.
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_BINARY_DIR}/before-packing.cmake)
file(WRITE ${CPACK_PRE_BUILD_SCRIPTS} [[
  execute_process(COMMAND chmod -R u=rwX,go=rX "${CPACK_TEMPORARY_DIRECTORY}" COMMAND_ERROR_IS_FATAL ANY)
]])
set(CPACK_PACKAGE_CONTACT "Stet maintainers" CACHE STRING "The Maintainer of the Debian package")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "control plane for the work of AI agents")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Stet runs the work of AI agents, and accepts it only when evidence proves it.
This is its one program: the command line, the server and the worker.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Schedules read time zones.
set(CPACK_DEBIAN_PACKAGE_DEPENDS tzdata)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "bubblewrap, ca-certificates, git, tmux")
# For the examples.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS python3-pytest)
include(CPack)
