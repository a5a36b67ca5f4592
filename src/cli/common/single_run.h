/* What the commands that run one method share. */
#ifndef FB_CLI_COMMON_SINGLE_RUN_H
#define FB_CLI_COMMON_SINGLE_RUN_H

#include "cli/command.h"
#include "data/sources/load.h"
#include "methods/method.h"

/* Whether the command must run itself again under mpirun, in place of doing the work. */
bool fb_call_needs_ranks(const fb_call *call, const fb_params *params);

/* Does that. Rank 0 prints any message, so its failure comes back without one. */
fb_status fb_call_on_ranks(const fb_call *call, const fb_params *params, fb_error *error);

/* Starts what the method runs on, on every rank. Called before any data is read, so that a method
 * that cannot run here says so at once. */
fb_status fb_call_start(const fb_call *call, const fb_method *method, fb_error *error);

/* The data settings of the command line, for a file, a catalogue name, or "-". */
fb_status fb_call_source(const fb_call *call, const char *source, fb_data_options *options,
                         fb_error *error);

/* Loads the rows. Unless the call names a metric, `params` takes the one that they are meant for.
 */
fb_status fb_cli_load(const fb_data_options *options, fb_params *params, fb_dataset *dataset,
                      fb_error *error);

/* Warns that results no longer line up with the file, if the settings left rows out. */
void fb_cli_note_dropped_rows(const fb_data_options *options, const fb_dataset *dataset);

/* Loads in that way and scales the first operand, whose rows need no labels. */
fb_status fb_call_read_rows(const fb_call *call, fb_params *params, fb_dataset *dataset,
                            fb_error *error);

/* Refuses, before any work, an output that cannot be written or that is one of the operands. */
fb_status fb_call_check_output(const fb_call *call, const char *path, fb_error *error);

#endif
