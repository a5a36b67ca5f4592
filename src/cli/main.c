#include "cli/cli.h"

#include <stddef.h>

int main(int argc, char **argv)
{
    return fb_cli_main(argc, argv, NULL);
}
