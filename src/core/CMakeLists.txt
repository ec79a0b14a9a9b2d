ballast_layer(core PUBLIC fmt::fmt Boost::headers Threads::Threads PRIVATE simdjson::simdjson ZLIB::ZLIB)
target_include_directories(ballast_core PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/ballast>)
target_compile_features(ballast_core PUBLIC cxx_std_20)
# Fused multiply-adds would make results depend on the processor.
target_compile_options(ballast_core PUBLIC -ffp-contract=off)
