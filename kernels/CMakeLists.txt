swellgrid_library(kernels
  SOURCES baseline_plan.cc cases.cc outline_math.cc phase_correlation.cc png_code.cc
  ALONE cpu/*.cc
  PUBLIC core_base
  PRIVATE PkgConfig::libdeflate PkgConfig::libhwy TBB::tbb)
# The flags let comparisons and square roots into vector loops. They change no result, since frames are finite.
target_compile_options(kernels PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-fno-trapping-math;-fno-math-errno>")
set_source_files_properties(cpu/analysis.cc cpu/outlines.cc PROPERTIES COMPILE_OPTIONS "-ffinite-math-only;-fno-signed-zeros")
target_compile_definitions(kernels PRIVATE HWY_DISABLED_TARGETS=HWY_SSSE3)

if(SWELLGRID_CUDA)
  target_sources(kernels PRIVATE
    cuda/analysis.cu cuda/cells.cu cuda/masks.cu cuda/outlines.cu cuda/pictures.cu
    cuda/backend.cc cuda/device.cc cuda/lane.cc cuda/lane_memory.cc cuda/picture_encoder.cc cuda/workspace.cc)
  target_link_libraries(kernels PRIVATE CUDA::cudart_static)
  string(REGEX REPLACE "([0-9]+)[-a-z]*" "sm_\\1" architectures "${CMAKE_CUDA_ARCHITECTURES}")
  list(JOIN architectures " " architectures)
  set_source_files_properties(cuda/backend.cc PROPERTIES COMPILE_DEFINITIONS SWELLGRID_CUDA_ARCHITECTURES="${architectures}")
else()
  target_sources(kernels PRIVATE cuda/absent.cc)
endif()
