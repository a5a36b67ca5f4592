/* What a subcommand provides. A new one is a file that defines an fb_command, and a row in
 * commands.c. Its tables drive parsing, --help, the manual page and shell completion. */
#ifndef FB_CLI_COMMAND_H
#define FB_CLI_COMMAND_H

#include "core/error.h"

#include <stdbool.h>

typedef struct fb_mpi_group fb_mpi_group;
typedef struct fb_command fb_command;

typedef struct {
    const char *name;  /* without the dashes; '_' and '-' are the same letter */
    const char *value; /* what help calls the value, such as "DIR"; NULL for a switch */
    const char *help;
    const char *preset; /* the default, for help only; may be NULL */
    char letter;        /* a short form, or 0 */
    bool required;
    bool repeats; /* without this, giving it twice is refused */
} fb_option;

/* Options that another table declares, such as the method parameters. */
typedef struct {
    const char *title; /* the heading in help */
    /* Describes option number `index`, and returns false past the last. */
    bool (*describe)(size_t index, fb_option *option);
    bool data; /* its options are data settings (data_options.h) */
} fb_option_group;

/* One option from the command line. A switch has the value "yes", or "no" as --name=no. */
typedef struct {
    const char *name;             /* as its table spells it */
    const fb_option_group *group; /* NULL for one of the command's own */
    const char *value;
} fb_given;

/* A parsed command line. The number of operands and the required options have been checked. */
typedef struct {
    const fb_command *command;
    const char **operands;
    size_t operand_count;
    fb_given *given; /* in the order typed */
    size_t given_count;
    int argc; /* the whole line, for a command that runs itself again under mpirun */
    char **argv;
    fb_mpi_group *group; /* NULL unless this is rank 0 of forestbench-mpi */
} fb_call;

enum { FB_COMMAND_GROUPS = 3 };

struct fb_command {
    const char *name;     /* one word, or two as in "data info" */
    const char *operands; /* as help shows them, such as "BASE [QUERIES]" */
    size_t least_operands, most_operands;
    const char *summary;      /* one line, in lower case, with no full stop */
    const char *description;  /* optional paragraphs, separated by "\n"; help wraps them */
    const char *examples;     /* optional command lines, separated by "\n" */
    const fb_option *options; /* optional; ends with {0} */
    const fb_option_group *groups[FB_COMMAND_GROUPS];
    bool hidden;

    /* The frame prints a failure's message, unless it is empty, and exits with 2 for FB_INVALID
     * and 1 for any other failure. It also checks that standard output was written. */
    fb_status (*run)(const fb_call *call, fb_error *error);
};

/* Ends with NULL. */
extern const fb_command *const fb_commands[];

/* The value of one of the command's own options; NULL if it was not given. */
const char *fb_call_value(const fb_call *call, const char *name);

/* Whether one of the command's own switches is on. */
bool fb_call_switch(const fb_call *call, const char *name);

/* For an option that repeats: `for (size_t i = 0; (value = fb_call_next(call, name, &i));)`. */
const char *fb_call_next(const fb_call *call, const char *name, size_t *position);

/* Leaves `value` alone if the option was not given. */
fb_status fb_call_unsigned(const fb_call *call, const char *name, uint64_t least, uint64_t most,
                           uint64_t *value, fb_error *error);

/* Prints "forestbench: MESSAGE" on a line of standard error. */
void fb_cli_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
