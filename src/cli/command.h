/* What a subcommand provides. A new one is a file that defines an fb_command, and a row in
 * commands.c. Its tables drive parsing, --help, the manual page and shell completion. */
#ifndef FB_CLI_COMMAND_H
#define FB_CLI_COMMAND_H

#include "core/context.h"
#include "core/parse/option.h"

typedef struct fb_command fb_command;

/* Rows of a table that the command shares with configs or the library. */
typedef struct {
    const char *title; /* the heading in help */
    const fb_option *table;
    unsigned groups; /* which of its rows, as for fb_option_in */
} fb_option_group;

enum { FB_FLAG_SIZE = 64 };

/* One option from the command line. A switch has the value "yes", or "no" as --name=no. */
typedef struct {
    const fb_option *option;
    const fb_option_group *group; /* NULL for one of the command's own */
    const char *value;
    char flag[FB_FLAG_SIZE]; /* such as "--leaf-size" */
} fb_given;

/* A parsed command line. The number of operands, the required options, and the type and range of
 * each value have been checked. */
typedef struct {
    const fb_command *command;
    const char **operands;
    size_t operand_count;
    fb_given *given; /* in the order typed */
    size_t given_count;
    int argc; /* the whole line, for a command that runs itself again under mpirun */
    char **argv;
    fb_context *context; /* it has a group on rank 0 of forestbench-mpi */
} fb_call;

enum { FB_COMMAND_GROUPS = 4 };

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

/* The value of an option, or else its preset; NULL if there is neither. */
const char *fb_call_value(const fb_call *call, const char *name);

/* The same, parsed; 0 if there is neither. A choice is its position. */
uint64_t fb_call_integer(const fb_call *call, const char *name);
double fb_call_number(const fb_call *call, const char *name);
bool fb_call_switch(const fb_call *call, const char *name);

/* For an option that repeats: `for (size_t i = 0; (value = fb_call_next(call, name, &i));)`. */
const char *fb_call_next(const fb_call *call, const char *name, size_t *position);

/* Prints "forestbench: MESSAGE" on a line of standard error. */
void fb_cli_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
