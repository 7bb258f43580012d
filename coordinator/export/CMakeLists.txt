swellgrid_library(coordinator_export
  SOURCES admission.cc assembler.cc claim.cc cohort_assembler.cc cohort_files.cc disk_estimate.cc event_admission.cc
          export_target.cc nfs_steps.cc pins.cc plan.cc project_search.cc publisher.cc record.cc replacement.cc
          source_hashes.cc standings.cc this_process.cc top_files.cc written_project.cc
  PUBLIC core_base core_export proto
  PRIVATE core_project core_stack core_trace TBB::tbb)
