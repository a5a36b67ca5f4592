#!/bin/sh
# Stands in for forestbench-mpi where a test only builds the command.
exit 1
