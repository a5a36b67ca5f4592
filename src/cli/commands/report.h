#ifndef FB_CLI_COMMANDS_REPORT_H
#define FB_CLI_COMMANDS_REPORT_H

#include "report/report.h"

/* Prints the summary on standard output and the notes on standard error, and frees both. */
void fb_cli_print_report(fb_report_text *text);

#endif
