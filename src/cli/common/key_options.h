/* A study's keys as options, for a command that does the study's work once. */
#ifndef FB_CLI_COMMON_KEY_OPTIONS_H
#define FB_CLI_COMMON_KEY_OPTIONS_H

#include "cli/command.h"
#include "studies/common/own_methods.h"

/* For the `describe` of a group of keys. */
bool fb_describe_key(const fb_key *keys, size_t count, size_t index, fb_option *option);

/* The options that were given of one such group, in `arena`. */
fb_status fb_call_section(const fb_call *call, const fb_option_group *group, fb_arena *arena,
                          fb_section *section, fb_error *error);

/* The method that --method names, or else `preset`, if it can run here, and its options from
 * `group`. As with `train`, a method without threads passes over --threads. */
fb_status fb_call_own_method(const fb_call *call, const fb_own_methods *family, const char *preset,
                             const fb_option_group *group, const fb_method_info **info,
                             void *options, fb_error *error);

#endif
