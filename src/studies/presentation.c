#include "studies/presentation.h"

#include "methods/method.h"

size_t fb_built_in_count(void)
{
    return fb_method_count;
}

const char *fb_built_in_name(size_t index)
{
    return fb_methods[index].info.name;
}

bool fb_learners_differ(const char *method, const char *other)
{
    const fb_method *ours, *theirs;
    fb_error external;
    return fb_method_find(method, &ours, &external) == FB_OK &&
           fb_method_find(other, &theirs, &external) == FB_OK && ours->learner != theirs->learner;
}
