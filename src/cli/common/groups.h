/* The options that commands share with configs and the library, and where their values go. */
#ifndef FB_CLI_COMMON_GROUPS_H
#define FB_CLI_COMMON_GROUPS_H

#include "cli/command.h"
#include "data/options.h"
#include "methods/method.h"
#include "methods/method_info.h"
#include "studies/settings.h"

extern const fb_option_group fb_read_options, fb_sample_options, fb_scale_options;
extern const fb_option_group fb_method_options;
extern const fb_option_group fb_engine_options; /* those that an exact OPF method takes */

#define FB_QUIET_OPTION(help)                                                                      \
    {                                                                                              \
        "quiet", (help), FB_SWITCH, .letter = 'q'                                                  \
    }

/* The name of each of fb_methods, as the choices of --method. */
const char *fb_method_name(size_t index);

/* Sets the data settings that were given. */
fb_status fb_call_data_options(const fb_call *call, fb_data_options *options, fb_error *error);

/* Sets the parameters that were given, and refuses those that the method does not take. */
fb_status fb_call_params(const fb_call *call, const fb_method *method, fb_params *params,
                         fb_error *error);

/* The method of the list that --method names, if it can run here, and its parameters. */
fb_status fb_call_listed_method(const fb_call *call, fb_method_list *methods,
                                const fb_method_info **info, fb_params *params, fb_error *error);

/* The options that were given of a study's `keys`, as a section in `arena`. */
fb_status fb_call_section(const fb_call *call, const fb_option *keys, fb_arena *arena,
                          fb_section *section, fb_error *error);

#endif
