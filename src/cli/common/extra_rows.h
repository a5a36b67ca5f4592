/* The second file of `train`: evaluation rows, or unlabelled rows. */
#ifndef FB_CLI_COMMON_EXTRA_ROWS_H
#define FB_CLI_COMMON_EXTRA_ROWS_H

#include "cli/command.h"
#include "data/dataset.h"
#include "methods/learner.h"

/* Refuses, before any work, a file that the learner does not take, and the lack of one it needs. */
fb_status fb_call_check_extra_rows(const fb_call *call, const fb_learner *learner,
                                   const fb_params *params, fb_error *error);

/* Reads the file as the training rows were read, and leaves `extra` empty if there is none. Classes
 * that only the evaluation rows have join those of `training`. */
fb_status fb_call_read_extra_rows(const fb_call *call, fb_dataset *training, fb_dataset *extra,
                                  fb_error *error);

#endif
