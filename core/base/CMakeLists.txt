swellgrid_library(core_base
  ALONE bit_mask.cc numbers/vector_quantile.cc version.cc
  PUBLIC absl::status absl::statusor absl::strings fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE OpenSSL::Crypto PkgConfig::libhwy PkgConfig::libutf8proc PkgConfig::libxxhash)
set_source_files_properties(version.cc PROPERTIES COMPILE_DEFINITIONS SWELLGRID_VERSION="${PROJECT_VERSION}")
