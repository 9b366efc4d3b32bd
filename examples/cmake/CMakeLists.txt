# Expects a project in ./game, such as `polyglot init game` makes.
cmake_minimum_required(VERSION 3.21)
project(Heroes CXX)

find_package(Polyglot REQUIRED)
polyglot_add_project(game_data PROJECT game)

add_executable(heroes main.cpp)
target_link_libraries(heroes PRIVATE game_data)
target_compile_definitions(heroes PRIVATE PACKAGE_DIR="${game_data_PACKAGE_DIR}")
