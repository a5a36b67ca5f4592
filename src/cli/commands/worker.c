/* forestbench worker: the process that `run` starts for its cells. */
#include "harness/workers/worker.h"
#include "cli/command.h"

static fb_status serve(const fb_call *call, fb_error *error)
{
    return fb_worker_serve(call->operands[0], call->context, error);
}

const fb_command fb_command_worker = {
    .name = "worker",
    .operands = "CHANNEL",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "run cells for `forestbench run`",
    .hidden = true,
    .run = serve,
};
