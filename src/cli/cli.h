/* The whole command line, for the programs whose main() is a call to it. */
#ifndef FB_CLI_CLI_H
#define FB_CLI_CLI_H

typedef struct fb_mpi_group fb_mpi_group;

enum { FB_EXIT_DONE = 0, FB_EXIT_FAILED = 1, FB_EXIT_USAGE = 2 };

/* Returns the exit status. `group` is NULL, except on rank 0 of forestbench-mpi. */
int fb_cli_main(int argc, char **argv, fb_mpi_group *group);

#endif
