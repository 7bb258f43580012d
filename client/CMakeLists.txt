# Apart, so that tests can make recordings without the rest of the client.
swellgrid_library(demo_recording
  SOURCES demo
  PUBLIC core_base
  PRIVATE core_outputs OpenCV::imgproc)

# Apart, so that its tests link without the service.
swellgrid_library(client_terminal
  SOURCES terminal
  PUBLIC core_base proto
  PRIVATE Threads::Threads)

swellgrid_library(client
  SOURCES commands connection options
  ALONE options/parser.cc
  PUBLIC client_terminal coordinator worker_agent
  PRIVATE absl::time CLI11::CLI11 demo_recording)

add_executable(swellgrid main.cc)
target_link_libraries(swellgrid PRIVATE client absl::synchronization)
set_target_properties(swellgrid PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
