add_subdirectory(export)

swellgrid_library(coordinator
  SOURCES certificates.cc child_task.cc confined_site.cc daemon.cc database.cc depot.cc destination.cc dispatcher.cc
          dispatcher_reports.cc errands.cc gate.cc intake.cc local_site.cc metrics.cc open_submission.cc relay.cc
          scheduler.cc schema.cc service.cc spare_port.cc store.cc tokens.cc uploaded_plan.cc
          slurm/allocation_loop.cc slurm/allocator.cc slurm/batch_job.cc slurm/options.cc slurm/passes.cc
          slurm/program.cc slurm/slurm.cc
  PUBLIC coordinator_export core_service
  PRIVATE core_export OpenSSL::Crypto PkgConfig::sqlite3)
