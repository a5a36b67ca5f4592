/* What the `data` commands share. */
#ifndef FB_CLI_COMMON_DATA_SOURCE_H
#define FB_CLI_COMMON_DATA_SOURCE_H

#include "cli/common/groups.h"
#include "data/write/write.h"

#define FB_OUTPUT_FORMAT_OPTION                                                                    \
    {                                                                                              \
        "to", "the format to write (default: by the extension; .dat is LibOPF)",                   \
            FB_TEXT(FB_WRITABLE_FORMATS)                                                           \
    }

/* Loads the file or catalogue set that the first operand names, with the settings given. */
fb_status fb_call_load_data(const fb_call *call, fb_dataset *dataset, fb_error *error);

/* Writes a data set, with its labels beside it if the format has no place for them, and says what
 * a reader of the file needs to know. `format` may be NULL. */
fb_status fb_cli_write_data(const fb_dataset *dataset, const char *path, const char *format,
                            fb_error *error);

/* Prints the reader's warnings. */
void fb_cli_warn_of_data(const char *source, const fb_dataset *dataset);

/* Says in one line what was read, unless the call is quiet, and then prints the warnings. */
void fb_cli_report_data(const fb_call *call, const char *source, const fb_dataset *dataset);

/* Whether writing to one would overwrite the other. */
bool fb_same_file(const char *a, const char *b);

#endif
