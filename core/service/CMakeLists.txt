# What the client, the coordinator and the worker share in order to be a service. Only channel.cc and server.cc include
# gRPC, and they know no message of ours, so a change to a .proto does not rebuild them.
swellgrid_library(core_service
  ALONE channel.cc server.cc
  PUBLIC core_base proto_service
  PRIVATE ${CIVETWEB} gRPC::grpc++ PkgConfig::prometheus-cpp-core spdlog::spdlog)
