swellgrid_library(core_base
  SOURCES bit_mask.cc buffer.cc digest.cc file_system.cc image.cc json.cc status.cc version.cc
  PUBLIC absl::status absl::statusor absl::strings fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE OpenSSL::Crypto PkgConfig::libhwy PkgConfig::libxxhash)
set_source_files_properties(version.cc PROPERTIES COMPILE_DEFINITIONS SWELLGRID_VERSION="${PROJECT_VERSION}")
