#!/bin/bash
# One shard for each task of a job array. Edit the directives, then:
#   job=$(sbatch --parsable array.sbatch EXPERIMENT.toml PARTS)
#   sbatch --dependency="afterany:$job" --wrap 'ballast merge PARTS/*.h5 -o RESULT.h5'
#SBATCH --job-name=ballast
#SBATCH --array=0-3
#SBATCH --ntasks=2
#SBATCH --time=01:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
set -eu
ballast=${BALLAST:-ballast}
part=$2/shard-$SLURM_ARRAY_TASK_ID.h5

exec "$ballast" supervise --result "$part" -- \
    srun --mpi=pmix "$ballast" run "$1" -o "$part" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT"
