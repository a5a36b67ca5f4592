/* The table of subcommands, in the order in which help lists them. */
#include "cli/command.h"

/* Experiments */

/* Single runs */

/* Data */

/* The installation */
extern const fb_command fb_command_info, fb_command_manual, fb_command_complete;

/* clang-format off */
const fb_command *const fb_commands[] = {
    /* Experiments */

    /* Single runs */

    /* Data */

    /* The installation */
    &fb_command_info,
    &fb_command_manual,
    &fb_command_complete,

    NULL,
};
/* clang-format on */
