# Apart, so that its tests link without the export.
swellgrid_library(worker_find
  SOURCES find
  ALONE find/vectors/*.cc
  PUBLIC core_stack kernels
  PRIVATE OpenCV::imgproc PkgConfig::libhwy TBB::tbb)
target_compile_definitions(worker_find PRIVATE HWY_DISABLED_TARGETS=HWY_SSSE3)

swellgrid_library(worker
  SOURCES engine export measure science
  ALONE measure/harmonics.cc
  PUBLIC core_outputs core_stack kernels worker_find
  PRIVATE OpenCV::imgproc PkgConfig::libhwy TBB::tbb)

swellgrid_library(worker_agent
  SOURCES agent
  PUBLIC core_service worker)
