find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Protobuf REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(Boost CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)

# Each becomes PkgConfig::<name>.
foreach(name cairo freetype2 hdf5 libdeflate libhwy libisal libtiff-4 libturbojpeg libutf8proc libxxhash libzip libzstd
             prometheus-cpp-core pugixml sqlite3 zlib)
  pkg_check_modules(${name} REQUIRED IMPORTED_TARGET ${name})
endforeach()

find_library(CIVETWEB civetweb REQUIRED)
find_library(EDFLIB edf REQUIRED)

# Only core and imgproc: OpenCV's own CMake package needs every module, and imgcodecs adds 90 ms to each start.
find_path(OPENCV_INCLUDE opencv2/imgproc.hpp PATH_SUFFIXES opencv4 REQUIRED)
find_library(OPENCV_CORE opencv_core REQUIRED)
find_library(OPENCV_IMGPROC opencv_imgproc REQUIRED)
add_library(OpenCV::imgproc INTERFACE IMPORTED)
target_include_directories(OpenCV::imgproc INTERFACE ${OPENCV_INCLUDE})
target_link_libraries(OpenCV::imgproc INTERFACE ${OPENCV_IMGPROC} ${OPENCV_CORE})

# Loading these as shared libraries doubles the time that the program takes to start: gRPC and Abseil are fifty
# files, and HDF5 brings curl and Kerberos. Abseil must be linked one way throughout, as it has global state.
option(SWELLGRID_STATIC_LIBRARIES "Link gRPC, Protobuf, Abseil and HDF5 from Debian's archives" ON)
if(SWELLGRID_STATIC_LIBRARIES)
  get_directory_property(targets IMPORTED_TARGETS)
  list(FILTER targets INCLUDE REGEX "^(absl|gRPC)::|^protobuf::libprotobuf$")
  foreach(target ${targets})
    get_target_property(type ${target} TYPE)
    if(type MATCHES "SHARED|UNKNOWN")
      get_target_property(shared ${target} LOCATION)
      string(REGEX REPLACE "\\.so[.0-9]*$" ".a" archive ${shared})
      set_target_properties(${target} PROPERTIES
        IMPORTED_CONFIGURATIONS RELEASE IMPORTED_LOCATION ${archive} IMPORTED_LOCATION_RELEASE ${archive})
    endif()
  endforeach()
  find_library(HDF5_ARCHIVE libhdf5.a HINTS ${hdf5_LIBRARY_DIRS} REQUIRED)
  set_target_properties(PkgConfig::hdf5 PROPERTIES INTERFACE_LINK_LIBRARIES "${HDF5_ARCHIVE};sz;z;${CMAKE_DL_LIBS};m")
endif()
