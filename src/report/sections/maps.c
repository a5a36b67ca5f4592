/* The classification maps that the run drew of a scene: each method's first round, at the largest
 * point. */
#include "report/sections/common.h"

#include <unistd.h>

void fb_add_maps(fb_report *report)
{
    const fb_results *results = report->results;
    const fb_group_grid *grid = report->grid;
    fb_arena *arena = results->arena;
    for (size_t i = 0; i < grid->variant_count; i++) {
        for (size_t place = grid->place_count; place-- > 0;) {
            const fb_group *group = fb_grid_group(grid, place, grid->variants[i]);
            if (!group || group->row_count == 0)
                continue;
            const char *id = fb_results_text(results, group->rows[0], "cell_id");
            const char *path = fb_words(arena, "maps/%s.png", fb_words_file_name(arena, id));
            if (access(fb_words(arena, "%s/%s", results->store.folder, path), R_OK) != 0)
                continue;
            const char *caption = fb_words(
                arena,
                "the classes that %s gave (left), and the ground truth (right). %s, round %s.",
                group->variant, fb_describe_place(results, group),
                fb_results_text(results, group->rows[0], "round"));
            const char *colours = fb_results_fact(results, "data.%s.map_colours", grid->dataset);
            if (*colours)
                caption = fb_words(arena, "%s The colours of the classes: %s.", caption, colours);
            fb_document_add_photo(report->document,
                                  (fb_photo){path, fb_dataset_heading(report, caption)});
            break;
        }
    }
}
