/* The data settings (data/options.h) as options. */
#ifndef FB_CLI_COMMON_DATA_OPTIONS_H
#define FB_CLI_COMMON_DATA_OPTIONS_H

#include "cli/command.h"
#include "data/options.h"

extern const fb_option_group fb_read_options;  /* FB_DATA_READ */
extern const fb_option_group fb_scale_options; /* FB_DATA_SCALE */

/* For a further group: describes setting number `index` of those in the FB_DATA_ `groups`. */
bool fb_describe_data_setting(unsigned groups, size_t index, fb_option *option);

/* Sets the settings that were given, from any group of data settings. */
fb_status fb_call_data_options(const fb_call *call, fb_data_options *options, fb_error *error);

#endif
