# llama-cpp-python forces llama.cpp's "common" library on and never loads it. It is half of the build.
set(LLAMA_BUILD_COMMON OFF CACHE BOOL "" FORCE)
