# Install rules and Debian packages.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# The installed library is shared, so that a program needs none of sunlit's own dependencies to link.
# It is made of the objects of the static one.
file(CONFIGURE OUTPUT shared/empty.cpp CONTENT "")
add_library(sunlit_shared SHARED ${PROJECT_BINARY_DIR}/shared/empty.cpp)
get_target_property(layers sunlit SUNLIT_LAYERS)
foreach(layer IN LISTS layers)
  target_link_libraries(sunlit_shared PRIVATE ${layer})
  target_sources(sunlit_shared PRIVATE $<TARGET_OBJECTS:${layer}>)
endforeach()
sunlit_target_defaults(sunlit_shared)
target_link_options(sunlit_shared PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
target_include_directories(sunlit_shared INTERFACE
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/core/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(sunlit_shared INTERFACE cxx_std_23)
set_target_properties(sunlit_shared PROPERTIES
                      OUTPUT_NAME sunlit EXPORT_NAME sunlit VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                      INSTALL_RPATH_USE_LINK_PATH ON)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME main)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/sunlit)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(sunlitConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS sunlit_shared EXPORT sunlit)
install(EXPORT sunlit NAMESPACE sunlit:: FILE sunlitConfig.cmake DESTINATION ${package_directory})
install(FILES ${PROJECT_BINARY_DIR}/sunlitConfigVersion.cmake DESTINATION ${package_directory})
install(DIRECTORY core/include/sunlit TYPE INCLUDE)
install(DIRECTORY data/ DESTINATION ${CMAKE_INSTALL_DATADIR}/sunlit PATTERN *.py EXCLUDE)
install(DIRECTORY docs/ TYPE DOC FILES_MATCHING PATTERN *.md PATTERN *.svg)

# Debian's policy wants a copyright file and a compressed changelog in each package.
find_program(GZIP gzip REQUIRED)
add_custom_command(OUTPUT changelog.gz DEPENDS CHANGELOG.md
                   COMMAND ${GZIP} -9nc ${PROJECT_SOURCE_DIR}/CHANGELOG.md > changelog.gz)
add_custom_target(sunlit_changelog ALL DEPENDS changelog.gz)
function(sunlit_install_notices component package)
  set(destination DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/${package} COMPONENT ${component})
  install(FILES LICENSE RENAME copyright ${destination})
  install(FILES ${PROJECT_BINARY_DIR}/changelog.gz ${destination})
endfunction()
sunlit_install_notices(main sunlit)
if(TARGET sunlit_gdal OR TARGET sunlit_laz)
  sunlit_install_notices(maps sunlit-maps)
endif()

if(TARGET sunlit_cli)
  set_target_properties(sunlit_cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS sunlit_cli)
endif()
if(TARGET sunlit_mpi)
  if(NOT MPI_C_LIBRARIES MATCHES "^/usr/lib/")
    set_target_properties(sunlit_mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  endif()
  install(TARGETS sunlit_mpi COMPONENT mpi)
  sunlit_install_notices(mpi sunlit-mpi)
endif()

# The program writes its own manual, which a cross build could not run.
if(TARGET sunlit_cli AND NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT sunlit.1.gz sunlit.bash DEPENDS sunlit_cli
                     COMMAND sunlit_cli man-page | ${GZIP} -9n > sunlit.1.gz
                     COMMAND sunlit_cli completion > sunlit.bash)
  add_custom_target(sunlit_manual ALL DEPENDS sunlit.1.gz sunlit.bash)
  install(FILES ${PROJECT_BINARY_DIR}/sunlit.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${PROJECT_BINARY_DIR}/sunlit.bash RENAME sunlit
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()

# Separate packages keep MPI and GDAL optional.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The sunlit authors" CACHE STRING "The packages' maintainer, as NAME <ADDRESS>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "CPU renderer for huge meshes, terrain and point clouds")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_MAIN_PACKAGE_NAME sunlit)
set(CPACK_DEBIAN_MAIN_DESCRIPTION "The command line, and the C++ library with its headers.")
set(CPACK_DEBIAN_MAIN_PACKAGE_DEPENDS tzdata)
set(CPACK_DEBIAN_MAIN_PACKAGE_RECOMMENDS sunlit-maps)
set(CPACK_DEBIAN_MAPS_PACKAGE_NAME sunlit-maps)
set(CPACK_DEBIAN_MAPS_PACKAGE_DEPENDS "sunlit (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_MAPS_DESCRIPTION "The modules that read GeoTIFF and other maps, through GDAL and PROJ.")
set(CPACK_DEBIAN_MPI_PACKAGE_NAME sunlit-mpi)
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "openmpi-bin, sunlit (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_MPI_DESCRIPTION "The program that shares a render among many machines.")
include(CPack)
