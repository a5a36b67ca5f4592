#include "methods/params.h"

#include "core/memory.h"
#include "core/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define INTEGER(field, least, most) FB_PARAM_INTEGER, offsetof(fb_params, field), (least), (most)
#define SWITCH(field) FB_PARAM_SWITCH, offsetof(fb_params, field), 0, 1
#define TEXT(field) FB_PARAM_TEXT, offsetof(fb_params, field), 0, sizeof((fb_params){0}.field) - 1

const fb_param fb_param_table[] = {
    {"k", FB_PARAMS_K, INTEGER(k, 1, INT32_MAX), "1", true, "number of neighbours"},
    {"threads", FB_PARAMS_THREADS, INTEGER(threads, 0, 1024), "0", false,
     "threads per process; 0 uses every core"},
    {"kernel", FB_PARAMS_KERNEL, TEXT(kernel), "", false,
     "force a code path; `forestbench info` lists them"},

    {"ranks", FB_PARAMS_RANKS, INTEGER(ranks, 1, 65536), "1", false,
     "MPI processes; above 1, they are started with mpirun"},
    {"hostfile", FB_PARAMS_RANKS, TEXT(hostfile), "", false, "Open MPI host file for the ranks"},
    {"mpirun_args", FB_PARAMS_RANKS, TEXT(mpirun_args), "", false, "further arguments for mpirun"},
    {"force_mpi", FB_PARAMS_RANKS, SWITCH(force_mpi), "no", false,
     "start even a single rank with mpirun, to measure what MPI costs"},
    {"shard", FB_PARAMS_SHARD, SWITCH(shard), "no", false,
     "divide the base rows among the ranks in place of copying them"},

    {"trees", FB_PARAMS_RSFK, INTEGER(trees, 1, 4096), "16", true, "trees in the forest"},
    {"leaf_size", FB_PARAMS_RSFK, INTEGER(leaf_size, 2, 1024), "256", true, "most rows in a leaf"},
    {"explore", FB_PARAMS_RSFK, INTEGER(explore, 0, 64), "1", true,
     "passes that offer each row its neighbours' neighbours"},
    {"seed", FB_PARAMS_RSFK, INTEGER(seed, 0, UINT64_MAX), "1", true, "seed of the random splits"},
};

const size_t fb_param_count = FB_COUNT(fb_param_table);

fb_params fb_params_default(void)
{
    fb_params params;
    memset(&params, 0, sizeof params);
    for (size_t i = 0; i < fb_param_count; i++)
        fb_param_set(&fb_param_table[i], &params, fb_param_table[i].preset, NULL);
    return params;
}

const fb_param *fb_param_find(const char *name)
{
    for (size_t i = 0; i < fb_param_count; i++) {
        if (strcmp(fb_param_table[i].name, name) == 0)
            return &fb_param_table[i];
    }
    return NULL;
}

fb_status fb_param_set(const fb_param *param, fb_params *params, const char *value, fb_error *error)
{
    void *field = (char *)params + param->offset;
    uint64_t number;
    switch (param->type) {
    case FB_PARAM_INTEGER:
        if (!fb_parse_unsigned(value, &number) || number < param->least || number > param->most)
            return FB_FAIL(error, FB_INVALID,
                           "%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                           param->name, param->least, param->most, value);
        *(uint64_t *)field = number;
        break;
    case FB_PARAM_SWITCH:
        if (!fb_parse_switch(value, field))
            return FB_FAIL(error, FB_INVALID, "%s must be yes or no, not '%s'", param->name, value);
        break;
    case FB_PARAM_TEXT:
        if (strlen(value) > param->most)
            return FB_FAIL(error, FB_INVALID, "%s is longer than %" PRIu64 " characters",
                           param->name, param->most);
        memset(field, 0, param->most + 1);
        memcpy(field, value, strlen(value) + 1);
        break;
    }
    return FB_OK;
}

void fb_param_format(const fb_param *param, const fb_params *params, char *text, size_t size)
{
    const void *field = (const char *)params + param->offset;
    if (param->type == FB_PARAM_INTEGER)
        snprintf(text, size, "%" PRIu64, *(const uint64_t *)field);
    else if (param->type == FB_PARAM_SWITCH)
        snprintf(text, size, "%s", *(const bool *)field ? "yes" : "no");
    else
        snprintf(text, size, "%s", (const char *)field);
}
