/* The table of subcommands, in the order in which help lists them. */
#include "cli/command.h"

/* Experiments */

/* Single runs */
extern const fb_command fb_command_train, fb_command_predict, fb_command_neighbors;
extern const fb_command fb_command_export;

/* Data */
extern const fb_command fb_command_data_info;

/* The installation */
extern const fb_command fb_command_info, fb_command_manual, fb_command_complete;

/* clang-format off */
const fb_command *const fb_commands[] = {
    /* Experiments */

    /* Single runs */
    &fb_command_train,
    &fb_command_predict,
    &fb_command_neighbors,
    &fb_command_export,

    /* Data */
    &fb_command_data_info,

    /* The installation */
    &fb_command_info,
    &fb_command_manual,
    &fb_command_complete,

    NULL,
};
/* clang-format on */
