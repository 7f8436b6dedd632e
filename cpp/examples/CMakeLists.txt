# A project of its own, which takes inkcast in as any other would.
cmake_minimum_required(VERSION 3.25)
project(inkcast_example LANGUAGES CXX)

add_subdirectory(../.. inkcast)

add_executable(toon toon.cpp)
target_link_libraries(toon PRIVATE inkcast::inkcast)
