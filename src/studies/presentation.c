#include "studies/presentation.h"

#include "methods/method.h"
#include "studies/study.h"

#include <string.h>

/* What the harness measures of every cell. */
static const fb_column common_columns[] = {
    {"peak_host_bytes", "Peak host memory", .quantity = FB_BYTES},
    {"peak_gpu_bytes", "Peak GPU memory", .quantity = FB_BYTES},
    {0},
};

static void add_measures(fb_presentation *view, const fb_column *columns)
{
    for (const fb_column *column = columns; column->name; column++) {
        fb_measure *measure = view->measures, *const end = measure + FB_MAX_MEASURES;
        while (measure < end && measure->column && strcmp(measure->column, column->name) != 0)
            measure++;
        if (!column->label || measure == end)
            continue;
        measure->minor |= !measure->column;
        measure->column = column->name;
        measure->label = column->label;
        measure->quantity = column->quantity;
    }
}

fb_presentation fb_study_presentation(const fb_study *study)
{
    fb_presentation view = *study->presentation;
    add_measures(&view, study->columns);
    add_measures(&view, common_columns);
    return view;
}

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
