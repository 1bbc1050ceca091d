find_path(BOOST_CONTEXT_INCLUDE_DIR boost/context/detail/fcontext.hpp REQUIRED)
find_library(BOOST_CONTEXT_LIBRARY boost_context REQUIRED)
set(GPUIDX_SIMT_SANITIZERS address,undefined CACHE STRING
  "For kernels on the emulator: address,undefined or thread")

# Not sanitized: its own state passes between fibers, which ThreadSanitizer would report.
add_library(simt STATIC fiber.cpp grid.cpp machine.cpp streams.cpp)
target_include_directories(simt PUBLIC include PRIVATE ${BOOST_CONTEXT_INCLUDE_DIR})
target_link_libraries(simt PRIVATE ${BOOST_CONTEXT_LIBRARY})

# Links in place of gpuidx_gpu, and find_gpus() then finds the emulator. Kernels load wider units
# than their arrays' types, as CUDA code may.
add_library(gpuidx_emulated STATIC ${GPUIDX_CUDA_SOURCES} cublas_model.cpp events.cpp)
set_source_files_properties(${GPUIDX_CUDA_SOURCES} PROPERTIES LANGUAGE CXX)
target_compile_definitions(gpuidx_emulated PUBLIC GPUIDX_SIMT=on_emulator)
target_compile_options(gpuidx_emulated PUBLIC -O1 -g1 -UNDEBUG -fno-strict-aliasing -Wno-unknown-pragmas
  -fsanitize=${GPUIDX_SIMT_SANITIZERS} -fno-sanitize-recover=all)
target_link_options(gpuidx_emulated PUBLIC -fsanitize=${GPUIDX_SIMT_SANITIZERS})
target_link_libraries(gpuidx_emulated PUBLIC simt PRIVATE gpuidx_parallel)

set(on_several_gpus gpu_build_test.cpp gpu_choice_test.cpp gpu_training_test.cpp)
gpuidx_add_test(simt_test
  SOURCES cuda_path_test.cpp devices.cpp planted_bugs_test.cpp word2vec_path_test.cpp
    ${on_several_gpus}
  LIBRARIES inverter_suite gpuidx_train gpuidx_emulated gpuidx_test_support)
# The other files stay apart, since their test::Device would hide the engine's.
set_target_properties(simt_test PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(${on_several_gpus} PROPERTIES UNITY_GROUP several_gpus)
add_dependencies(simt_test gpuidx)
