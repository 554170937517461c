# Cross-compiles for Windows with Zig's Clang, which brings MinGW's headers and libc++.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_CXX_COMPILER python-zig c++ -target x86_64-windows-gnu -mcpu=baseline -g0)
# Zig's linker does not write dependency files.
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)
