/* The method parameters (methods/params.h) as options. */
#ifndef FB_CLI_COMMON_METHOD_OPTIONS_H
#define FB_CLI_COMMON_METHOD_OPTIONS_H

#include "cli/command.h"
#include "methods/method.h"

extern const fb_option_group fb_method_options;

/* Sets the parameters that were given, and refuses those that the method does not take. */
fb_status fb_call_params(const fb_call *call, const fb_method *method, fb_params *params,
                         fb_error *error);

#endif
