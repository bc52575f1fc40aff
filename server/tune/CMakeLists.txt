find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json REQUIRED)

isqs_library(tune isqs_verify PRIVATE Eigen3::Eigen nlohmann_json::nlohmann_json)
