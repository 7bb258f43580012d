# Apart, so that tests can make recordings without the rest of the client.
swellgrid_library(demo_recording
  SOURCES demo_recording.cc
  PUBLIC core_base
  PRIVATE core_export core_project OpenCV::imgproc)

# What is shown and typed, apart so that its tests link without the service.
swellgrid_library(client_terminal
  SOURCES interrupt.cc option_values.cc progress_bar.cc results.cc terminal.cc
  PUBLIC core_base proto
  PRIVATE PkgConfig::libutf8proc Threads::Threads)

swellgrid_library(client_manual
  SOURCES completion.cc manual.cc
  PRIVATE core_base)

swellgrid_library(client
  SOURCES check.cc cluster_commands.cc command_line.cc connection.cc coordinator_settings.cc daemons.cc demo.cc
          fetch.cc remote.cc run.cc run_here.cc status.cc submit.cc token.cc upload.cc
  PUBLIC client_terminal coordinator worker_agent
  PRIVATE absl::time CLI11::CLI11 client_manual demo_recording)

add_executable(swellgrid main.cc)
target_link_libraries(swellgrid PRIVATE client absl::synchronization)
set_target_properties(swellgrid PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
