/* The table of subcommands, in the order in which help lists them. */
#include "cli/command.h"

/* Experiments */
extern const fb_command fb_command_run, fb_command_report, fb_command_merge;
extern const fb_command fb_command_compare, fb_command_export_split, fb_command_worker;

/* Single runs */
extern const fb_command fb_command_train, fb_command_predict, fb_command_neighbors;
extern const fb_command fb_command_cluster, fb_command_tree;
extern const fb_command fb_command_export, fb_command_detect, fb_command_rank;

/* Data */
extern const fb_command fb_command_data_info;
extern const fb_command fb_command_data_list;
extern const fb_command fb_command_data_fetch;
extern const fb_command fb_command_data_generate;
extern const fb_command fb_command_data_convert;
extern const fb_command fb_command_data_split;

/* The installation */
extern const fb_command fb_command_info, fb_command_manual, fb_command_complete;

/* clang-format off */
const fb_command *const fb_commands[] = {
    /* Experiments */
    &fb_command_run,
    &fb_command_report,
    &fb_command_compare,
    &fb_command_merge,
    &fb_command_export_split,
    &fb_command_worker,

    /* Single runs */
    &fb_command_train,
    &fb_command_predict,
    &fb_command_neighbors,
    &fb_command_cluster,
    &fb_command_tree,
    &fb_command_export,
    &fb_command_detect,
    &fb_command_rank,

    /* Data */
    &fb_command_data_info,
    &fb_command_data_list,
    &fb_command_data_fetch,
    &fb_command_data_generate,
    &fb_command_data_convert,
    &fb_command_data_split,

    /* The installation */
    &fb_command_info,
    &fb_command_manual,
    &fb_command_complete,

    NULL,
};
/* clang-format on */
