#!/bin/bash
# One MPI job that requeues itself until the sweep is complete. Edit the directives, then:
#   sbatch sweep.sbatch EXPERIMENT.toml RESULT.h5
#SBATCH --job-name=ballast
#SBATCH --ntasks=8
#SBATCH --time=01:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
set -eu
ballast=${BALLAST:-ballast}

exec "$ballast" supervise --result "$2" -- srun --mpi=pmix "$ballast" run "$1" -o "$2"
