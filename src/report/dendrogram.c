/* The leaves run down the left side, in the order of SciPy's `dendrogram`, and distance grows to
 * the right. */
#include "report/dendrogram.h"

#include "report/render/canvas.h"
#include "report/render/picture_file.h"
#include "report/render/ticks.h"

#include <math.h>

typedef struct {
    fb_canvas canvas;
    const fb_metric *metric;
    const fb_merge *merges;
    size_t rows, first_merge; /* the first that is drawn */
    size_t leaves_drawn;
    double line, left, per_unit; /* in inches */
} dendrogram;

static double across(const dendrogram *tree, double height)
{
    return tree->left + height * tree->per_unit;
}

static fb_spot draw_leaf(dendrogram *tree, size_t cluster)
{
    fb_arena *arena = tree->canvas.arena;
    const double y = (double)++tree->leaves_drawn * tree->line;
    const char *name = cluster < tree->rows
                           ? fb_words(arena, "row %zu", cluster)
                           : fb_words_count(arena, tree->merges[cluster - tree->rows].size, "row");
    fb_canvas_text(&tree->canvas, (fb_spot){tree->left - tree->line / 3, y}, name,
                   (fb_lettering){.align = FB_ENDS_THERE});
    return (fb_spot){tree->left, y};
}

/* Returns where the cluster's own branch starts. */
static fb_spot draw_cluster(dendrogram *tree, size_t cluster)
{
    if (cluster < tree->rows + tree->first_merge)
        return draw_leaf(tree, cluster);
    const fb_merge merge = tree->merges[cluster - tree->rows];
    const double x = across(tree, fb_merge_height(tree->metric, merge));
    const fb_spot upper = draw_cluster(tree, merge.first);
    const fb_spot lower = draw_cluster(tree, merge.second);
    const fb_spot corners[] = {upper, {x, upper.y}, {x, lower.y}, lower};
    for (size_t i = 0; i + 1 < FB_COUNT(corners); i++)
        fb_canvas_line(&tree->canvas, corners[i], corners[i + 1], 0.9);
    return (fb_spot){x, (upper.y + lower.y) / 2};
}

/* Returns how far down it reaches. */
static double draw_axis(dendrogram *tree, double greatest)
{
    fb_canvas *canvas = &tree->canvas;
    const double line = tree->line, y = (double)(tree->leaves_drawn + 1) * line;
    const double step = fb_round_step(greatest / 6);
    fb_canvas_line(canvas, (fb_spot){tree->left, y}, (fb_spot){across(tree, greatest), y}, 0.8);
    for (int tick = 0; tick * step <= greatest; tick++) {
        const double x = across(tree, tick * step);
        fb_canvas_line(canvas, (fb_spot){x, y}, (fb_spot){x, y + line / 4}, 0.8);
        fb_canvas_text(canvas, (fb_spot){x, y + 0.8 * line},
                       fb_words(canvas->arena, "%g", tick * step), (fb_lettering){0});
    }
    fb_canvas_text(canvas, (fb_spot){across(tree, greatest / 2), y + 2 * line},
                   fb_words(canvas->arena, "Distance (%s)", tree->metric->name), (fb_lettering){0});
    return y + 3 * line;
}

static fb_picture draw(dendrogram *tree)
{
    const size_t rows = tree->rows;
    const double character = fb_look_character(tree->canvas.look);
    const double top = rows > 1 ? fb_merge_height(tree->metric, tree->merges[rows - 2]) : 0;
    const double greatest = top > 0 ? top : 1;
    tree->line = 2 * character;
    tree->left = (log10((double)rows) + 9) * character;
    tree->per_unit = (tree->canvas.look->width - tree->left - 5 * character) / greatest;
    draw_cluster(tree, 2 * rows - 2);
    return fb_canvas_picture(&tree->canvas, draw_axis(tree, greatest));
}

fb_status fb_dendrogram_write(const fb_metric *metric, const fb_edge *edges, size_t rows,
                              size_t leaves, const char *path, fb_error *error)
{
    fb_arena arena = {0};
    fb_merge *merges = fb_arena_alloc(&arena, rows, sizeof *merges);
    fb_status status = merges ? fb_link(edges, rows, merges, error) : FB_OUT_OF_MEMORY(error);
    const char *title =
        fb_words(&arena, "Single linkage of %s", fb_words_count(&arena, rows, "row"));
    if (leaves < rows)
        title =
            fb_words(&arena, "%s: the last %s", title, fb_words_count(&arena, leaves - 1, "merge"));
    dendrogram tree = {{&arena, &FB_DEFAULT_LOOK, .picture = {"dendrogram", .title = title}},
                       metric,
                       merges,
                       rows,
                       .first_merge = rows - fb_min_size(leaves, rows)};
    if (status == FB_OK) {
        const fb_picture picture = draw(&tree);
        status = fb_picture_write(&arena, &picture, path, error);
    }
    fb_arena_free(&arena);
    return status;
}
