isqs_library(net isqs_session isqs_proto gRPC::grpc++_reflection)
