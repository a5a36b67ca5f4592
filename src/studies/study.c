/* What studies call to fill in plans and outcomes. */
#include "studies/study.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

fb_status fb_variants_add(fb_variants *variants, const fb_variant *variant, fb_error *error)
{
    if (variants->count == FB_LIST_LIMIT)
        return FB_FAIL(error, FB_INVALID, "a config holds at most %d variants of its methods",
                       FB_LIST_LIMIT);
    if (!fb_reserve(&variants->items, &variants->capacity, variants->count + 1, sizeof *variant))
        return FB_OUT_OF_MEMORY(error);
    variants->items[variants->count++] = *variant;
    return FB_OK;
}

fb_status fb_points_add(fb_points *points, fb_point point, fb_error *error)
{
    if (!fb_reserve(&points->items, &points->capacity, points->count + 1, sizeof point))
        return FB_OUT_OF_MEMORY(error);
    points->items[points->count++] = point;
    return FB_OK;
}

void fb_add_word(char *list, size_t size, const char *format, ...)
{
    const size_t length = strlen(list), start = length + (length > 0);
    if (start >= size)
        return;
    va_list arguments;
    va_start(arguments, format);
    const int added = vsnprintf(list + start, size - start, format, arguments);
    va_end(arguments);
    if (length > 0)
        list[length] = ' ';
    if (added < 0 || (size_t)added >= size - start)
        list[length] = '\0';
}

void fb_variant_add_param(fb_variant *variant, const char *name, const char *value, bool shapes)
{
    const char *quote = strchr(value, ' ') ? "'" : "";
    fb_add_word(variant->params, sizeof variant->params, "%s=%s%s%s", name, quote, value, quote);
    if (shapes)
        fb_add_word(variant->shaping, sizeof variant->shaping, "%s=%s", name, value);
}

void fb_poison(void *bytes, size_t size)
{
    if (bytes)
        memset(bytes, 0xff, size);
}

void fb_outcome_trace(fb_outcome *outcome, const char *step, const fb_trace *trace)
{
    if (!strstr(outcome->kernel_path, trace->path))
        fb_add_word(outcome->kernel_path, sizeof outcome->kernel_path, "%s%s",
                    *outcome->kernel_path ? "/ " : "", trace->path);
    outcome->gpu_bytes = fb_max_size(outcome->gpu_bytes, trace->gpu_bytes);
    for (size_t i = 0; i < trace->phase_count; i++)
        fb_add_word(outcome->phases, sizeof outcome->phases, "%s.%s=%.4g", step,
                    trace->phases[i].name, trace->phases[i].seconds);
}

void fb_outcome_agree(fb_outcome *outcome, const char *name, const char *digest)
{
    fb_add_word(outcome->checks, sizeof outcome->checks, "%s=%s", name, digest);
}

void fb_outcome_agree_roughly(fb_outcome *outcome, const char *name, double value)
{
    fb_add_word(outcome->checks, sizeof outcome->checks, "%s~%.9g", name, value);
}

void fb_outcome_reference(fb_outcome *outcome)
{
    fb_add_word(outcome->checks, sizeof outcome->checks, FB_REFERENCE_MARK);
}

void fb_outcome_wrong(fb_outcome *outcome, const char *format, ...)
{
    if (*outcome->wrong)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(outcome->wrong, sizeof outcome->wrong, format, arguments);
    va_end(arguments);
}

/* What the harness measures of every cell. */
static const fb_column common_columns[] = {
    {"peak_host_bytes", "Peak host memory", .quantity = FB_BYTES},
    {"peak_gpu_bytes", "Peak GPU memory", .quantity = FB_BYTES},
    {"energy_j", "GPU energy (J)", .quantity = FB_NUMBER},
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

/* Starting threads takes as long as a small cell. But spare ones in the worker's pool would spin
 * beside a method that is timed on fewer. */
fb_threads fb_cell_untimed_threads(const fb_cell *cell)
{
    const bool pooled = cell->context && !cell->context->group && cell->variant.threaded &&
                        cell->variant.values.threads == 0;
    return (fb_threads){pooled ? fb_context_threads(cell->context).pool : NULL, fb_thread_count(0)};
}
