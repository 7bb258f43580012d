set(generated ${CMAKE_CURRENT_BINARY_DIR})

# Messages only, so that most of the code compiles without gRPC's headers.
add_library(proto STATIC swellgrid/v1/job.proto)
protobuf_generate(TARGET proto IMPORT_DIRS ${CMAKE_CURRENT_SOURCE_DIR} PROTOC_OUT_DIR ${generated})
target_include_directories(proto SYSTEM PUBLIC ${generated})
target_link_libraries(proto PUBLIC protobuf::libprotobuf)
