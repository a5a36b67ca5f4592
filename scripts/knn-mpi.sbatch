#!/bin/bash
# The kNN paper's experiment on a Slurm cluster (docs/clusters.md):
#
#     sbatch knn-mpi.sbatch CONFIG RESULT_FOLDER [OPTION]...
#
# Load the MPI module that forestbench was built with first; the job inherits it. Slurm interrupts
# the run two minutes before its limit, and the same command then goes on from the finished cells.
#SBATCH --job-name=forestbench
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=4
#SBATCH --exclusive
#SBATCH --time=48:00:00
#SBATCH --signal=B:INT@120

exec forestbench run "${1:?name a config}" --out "${2:?name a result folder}" \
    --set 'method.knn-mpi.mpirun_args=--map-by node' "${@:3}"
