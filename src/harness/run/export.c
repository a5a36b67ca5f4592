#include "harness/run/export.h"

#include "core/file.h"
#include "harness/plan/cells.h"
#include "studies/shared_input.h"

#include <stdlib.h>
#include <string.h>

static fb_status write_input(const fb_study *study, const fb_cell *cell, const char *folder,
                             const char *format, fb_error *error)
{
    FB_TRY(fb_make_directories(folder, error));
    void *state = fb_alloc_zero(1, study->state_size);
    if (!state)
        return FB_OUT_OF_MEMORY(error);
    const fb_status status = study->export(state, cell, folder, format, error);
    study->release(state);
    free(state);
    return status;
}

fb_status fb_export_cell(const fb_plan *plan, const char *cell_id, const char *folder,
                         const char *format, fb_error *error)
{
    const fb_study *study = plan->study;
    if (!study->export)
        return FB_FAIL(error, FB_INVALID, "the %s study has no splits to export", study->name);
    size_t i = 0;
    while (i < plan->cell_count && strcmp(plan->cells[i].id, cell_id) != 0)
        i++;
    if (i == plan->cell_count)
        return FB_FAIL(error, FB_INVALID,
                       "%s has no cell '%s'; `forestbench run --dry-run` lists its cells. Give the "
                       "same --set options as to the run",
                       plan->config->path, cell_id);
    fb_shared_input data;
    FB_TRY(fb_shared_input_load(&data, study, &plan->inputs[plan->cells[i].input].source, error));
    fb_shared_input_view view;
    fb_status status = fb_shared_input_map(&view, data.file, &data.layout, error);
    if (status == FB_OK) {
        fb_cell cell = fb_plan_cell(plan, &plan->cells[i]);
        memcpy(cell.parts, view.parts, sizeof cell.parts);
        status = write_input(study, &cell, folder, format, error);
    }
    fb_shared_input_unmap(&view);
    fb_shared_input_close(&data);
    return status;
}
