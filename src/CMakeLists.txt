# A layer includes only from those before it.
foreach(layer core placement workflow workload node balancers sim failover study experiment store mpi slurm pool cli)
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${layer}/CMakeLists.txt)
        add_subdirectory(${layer})
    endif()
endforeach()
