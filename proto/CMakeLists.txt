set(generated ${CMAKE_CURRENT_BINARY_DIR})

# Messages only, so that most of the code compiles without gRPC's headers.
add_library(proto STATIC swellgrid/v1/job.proto swellgrid/v1/plan.proto swellgrid/v1/record.proto)
protobuf_generate(TARGET proto IMPORT_DIRS ${CMAKE_CURRENT_SOURCE_DIR} PROTOC_OUT_DIR ${generated})
target_include_directories(proto SYSTEM PUBLIC ${generated})
target_link_libraries(proto PUBLIC protobuf::libprotobuf)

# Apart from the rest, so that only the coordinator, the agent and the client are rebuilt when it changes.
add_library(proto_service STATIC swellgrid/v1/service.proto)
protobuf_generate(TARGET proto_service IMPORT_DIRS ${CMAKE_CURRENT_SOURCE_DIR} PROTOC_OUT_DIR ${generated})
target_compile_options(proto_service PRIVATE -O1)
target_link_libraries(proto_service PUBLIC proto)
