swellgrid_library(worker
  SOURCES device_gate.cc engine.cc event_job.cc job_budget.cc machine.cc open_projects.cc
          measure/components.cc measure/lineage.cc measure/outline.cc measure/shapes.cc measure/speed.cc
          pipeline/analysis_setup.cc pipeline/drawings.cc pipeline/frame_images.cc pipeline/frame_loader.cc
          pipeline/lane_pool.cc pipeline/main_pass.cc pipeline/mask_sweep.cc pipeline/shifts.cc pipeline/stage_clock.cc
          science/dc_shift.cc science/origins.cc science/science.cc science/small_frames.cc science/wave_spread.cc
  PUBLIC core_export core_stack core_trace kernels
  PRIVATE OpenCV::imgproc TBB::tbb)

swellgrid_library(worker_agent
  SOURCES agent.cc agent_attempt.cc agent_transfers.cc
  PUBLIC core_service worker)
