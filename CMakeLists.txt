cmake_minimum_required(VERSION 3.24)
project(samelight LANGUAGES CXX)

option(SAMELIGHT_WERROR "Treat compiler warnings as errors" OFF)
set(SAMELIGHT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS cpp/samelight/*.cpp cpp/bindings/*.cpp)
pybind11_add_module(_core NO_EXTRAS ${sources})
target_include_directories(_core PRIVATE cpp)

# pybind11 takes longer to compile than any one file that uses it, so those are compiled as one.
file(GLOB bindings CONFIGURE_DEPENDS cpp/bindings/*.cpp)
set_source_files_properties(${bindings} PROPERTIES UNITY_GROUP bindings)
set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)

target_include_directories(_core SYSTEM PRIVATE cpp/third_party/eigen)

# Without fused multiply-adds every instruction set rounds alike. Without errno and traps, loops
# with square roots and comparisons vectorise; neither flag changes a result.
set(arithmetic -ffp-contract=off -fno-math-errno -fno-trapping-math)
if(MSVC)
  # clang-cl counts as MSVC, and ignores Clang's own flags unless they have this prefix.
  list(TRANSFORM arithmetic PREPEND /clang:)
  target_compile_options(_core PRIVATE /utf-8 /bigobj "$<$<CXX_COMPILER_ID:Clang>:${arithmetic}>")
else()
  target_compile_options(_core PRIVATE -Wall -Wextra -Wpedantic ${arithmetic})
endif()
set_target_properties(_core PROPERTIES COMPILE_WARNING_AS_ERROR ${SAMELIGHT_WERROR})

if(SAMELIGHT_SANITIZE)
  target_compile_options(_core PRIVATE -fsanitize=${SAMELIGHT_SANITIZE} -fno-sanitize-recover=all
                                       -O1 -g1)
  target_link_options(_core PRIVATE -fsanitize=${SAMELIGHT_SANITIZE})
endif()

install(TARGETS _core DESTINATION samelight)
