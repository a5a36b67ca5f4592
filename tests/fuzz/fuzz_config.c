/* Any config is refused with a message, or gives cells that point into its plan. Nothing is run. */
#include "fuzz.h"
#include "harness/plan/plan.h"

static void check_cells(const fb_plan *plan)
{
    for (size_t i = 0; i < plan->cell_count; i++) {
        const fb_planned_cell *cell = &plan->cells[i];
        fuzz_require(cell->input < plan->input_count && cell->variant < plan->variants.count);
        const fb_planned_input *input = &plan->inputs[cell->input];
        fuzz_require(cell->point < input->points.count);
        fuzz_require(cell->round >= 1 && cell->round <= input->rounds);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fb_config config;
    fb_plan plan;
    fb_error error = {0};
    if (fb_config_parse(&config, data, size, "fuzz.ini", &error) != FB_OK) {
        fuzz_require(error.status == FB_INVALID && *error.message);
        return 0;
    }
    if (fb_plan_make(&plan, &config, (fb_shard){1, 1}, &error) == FB_OK) {
        check_cells(&plan);
        fb_plan_free(&plan);
    } else {
        fuzz_require(error.status == FB_INVALID && *error.message);
    }
    fb_config_free(&config);
    return 0;
}
