/* The two halves of `forestbench rank`. */
#ifndef FB_CLI_COMMANDS_RANK_H
#define FB_CLI_COMMANDS_RANK_H

#include "cli/command.h"
#include "data/dataset.h"
#include "rank/queries.h"
#include "rank/weights_file.h"

/* Starts as {0}. Free it even after a failure. */
typedef struct {
    fb_dataset rows;
    fb_queries queries;
} fb_rank_file;

/* Reads a file with the call's data settings, and unless `like` is NULL, with its factors. */
fb_status fb_rank_file_read(const fb_call *call, const char *source, const fb_rank_weights *like,
                            bool labelled, fb_rank_file *file, fb_error *error);
void fb_rank_file_free(fb_rank_file *file);

fb_status fb_rank_command_learn(const fb_call *call, fb_error *error);

#endif
