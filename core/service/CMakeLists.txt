# What the client, the coordinator and the worker share in order to be a service. Only channel.cc and server.cc include
# gRPC, and they know no message of ours, so a change to a .proto does not rebuild them.
swellgrid_library(core_service
  SOURCES access_file.cc channel.cc chunks.cc confined_file_system.cc log.cc metric_set.cc metrics_server.cc
          random_text.cc server.cc work_metrics.cc
  PUBLIC core_base proto_service
  PRIVATE ${CIVETWEB} gRPC::grpc++ PkgConfig::prometheus-cpp-core spdlog::spdlog)
