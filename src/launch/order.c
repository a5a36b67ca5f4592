#include "launch/order.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

fb_launch_order fb_launch_order_take(int *argc, char ***argv)
{
    enum { WORDS = 4 };
    char **words = *argv;
    if (*argc <= WORDS || strcmp(words[1], FB_LAUNCH_FLAG) != 0)
        return (fb_launch_order){0, "-", "-"};
    const fb_launch_order order = {strtoul(words[2], NULL, 10), words[3], words[4]};
    words[WORDS] = words[0];
    *argc -= WORDS;
    *argv += WORDS;
    return order;
}

int fb_launch_order_refusal(const fb_launch_order *order, size_t ranks)
{
    if (order->ranks && order->ranks != ranks)
        return FB_LAUNCH_MISCOUNTED;
    struct utsname machine;
    const bool known = strcmp(order->home, "-") != 0 && uname(&machine) == 0;
    return known && strcmp(order->home, machine.nodename) != 0 ? FB_LAUNCH_MISPLACED : 0;
}

bool fb_launch_order_report(const fb_launch_order *order, int exit_status)
{
    if (strcmp(order->status_pipe, "-") == 0)
        return false;
    const int end = open(order->status_pipe, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (end < 0)
        return false;
    const bool sent = write(end, &exit_status, sizeof exit_status) == sizeof exit_status;
    close(end);
    return sent;
}
