swellgrid_library(coordinator
  PUBLIC core_cohort core_ledger core_service
  PRIVATE core_stack OpenSSL::Crypto PkgConfig::sqlite3 TBB::tbb)
