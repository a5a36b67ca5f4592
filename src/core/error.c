#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void fb_error_set(fb_error *error, fb_status status, const char *format, ...)
{
    if (!error)
        return;
    /* An argument may be the old message. */
    char message[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(error->message, message, strlen(message) + 1);
    error->status = status;
}

void fb_error_prefix(fb_error *error, const char *format, ...)
{
    if (!error)
        return;
    char context[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    fb_error_set(error, error->status, "%s: %s", context, error->message);
}
