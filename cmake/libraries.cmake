find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Protobuf REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)

# Each becomes PkgConfig::<name>.
foreach(name cairo freetype2 hdf5 libdeflate libexif libhwy libisal libjpeg libtiff-4 libturbojpeg libutf8proc libxxhash libzip spng sqlite3 stb zlib)
  pkg_check_modules(${name} REQUIRED IMPORTED_TARGET ${name})
endforeach()

# Only core and imgproc: OpenCV's own CMake package needs every module, and imgcodecs adds 90 ms to each start.
find_path(OPENCV_INCLUDE opencv2/imgproc.hpp PATH_SUFFIXES opencv4 REQUIRED)
find_library(OPENCV_CORE opencv_core REQUIRED)
find_library(OPENCV_IMGPROC opencv_imgproc REQUIRED)
add_library(OpenCV::imgproc INTERFACE IMPORTED)
target_include_directories(OpenCV::imgproc INTERFACE ${OPENCV_INCLUDE})
target_link_libraries(OpenCV::imgproc INTERFACE ${OPENCV_IMGPROC} ${OPENCV_CORE})
