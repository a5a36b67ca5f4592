/* The table of subcommands, in the order in which help lists them. */
#include "cli/command.h"

/* Experiments */

/* Single runs */

/* Data */

/* The installation */
extern const fb_command fb_command_info;

/* clang-format off */
const fb_command *const fb_commands[] = {
    /* Experiments */

    /* Single runs */

    /* Data */

    /* The installation */
    &fb_command_info,

    NULL,
};
/* clang-format on */
