# A layer includes only from those before it.
foreach(layer core placement workflow workload node balancers sim failover study experiment store mpi slurm pool cli)
    add_subdirectory(${layer})
endforeach()
