/* The critical-difference diagram of Demšar (2006): the methods along an axis of mean ranks, with a
 * bar joining those that Nemenyi's test cannot tell apart. */
#include "report/render/canvas.h"
#include "report/sections/common.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const char *name;
    double rank;
    size_t order;
} ranked_method;

typedef struct {
    fb_canvas *canvas;
    ranked_method *methods; /* from the best */
    size_t count;
    size_t on_left; /* how many of the names are on that side */
    double critical_difference;
    double line;      /* the height of a line of text */
    double left, top; /* where the axis has rank 1 */
    double per_rank;
} diagram;

static int by_rank(const void *left, const void *right)
{
    const ranked_method *a = left, *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* The names go on both sides if that leaves room for the axis, and otherwise on the left. */
static diagram lay_out(fb_canvas *canvas, const fb_results *results, const fb_ranking *ranking)
{
    fb_arena *arena = canvas->arena;
    const double width = canvas->look->width, character = fb_look_character(canvas->look);
    diagram plan = {canvas, fb_arena_alloc(arena, ranking->variant_count, sizeof(ranked_method)),
                    .critical_difference = ranking->test.critical_difference,
                    .line = 2.5 * character};
    fb_strings names = {0};
    for (; plan.methods && plan.count < ranking->variant_count; plan.count++) {
        const double rank = ranking->test.mean_ranks[plan.count];
        const char *name =
            fb_words_shorten(arena, results->variants.items[ranking->variants[plan.count]],
                             (size_t)fmax(0.65 * width / character - 8, 4));
        name = fb_words(arena, "%s (%.2f%s)", name, rank, fb_caveat_marks(ranking->caveats));
        plan.methods[plan.count] = (ranked_method){name, rank, plan.count};
        fb_strings_add(arena, &names, name);
    }
    if (plan.count)
        qsort(plan.methods, plan.count, sizeof *plan.methods, by_rank);
    plan.left = fb_canvas_room(canvas, &names) + plan.line;
    const bool both_sides = 2 * plan.left < 0.62 * width;
    plan.on_left = both_sides ? (plan.count + 1) / 2 : plan.count;
    plan.top = 3 * plan.line;
    plan.per_rank = fmax(width - plan.left - (both_sides ? plan.left : plan.line), 0.2) /
                    fmax((double)plan.count - 1, plan.critical_difference);
    return plan;
}

static double at_rank(const diagram *plan, double rank)
{
    return plan->left + (rank - 1) * plan->per_rank;
}

static void draw_tick(const diagram *plan, double rank, double top, double bottom)
{
    fb_canvas_line(plan->canvas, (fb_spot){at_rank(plan, rank), top},
                   (fb_spot){at_rank(plan, rank), bottom}, 0.8);
}

static void draw_axis(const diagram *plan)
{
    fb_canvas *canvas = plan->canvas;
    const double line = plan->line, top = plan->top;
    fb_canvas_line(canvas, (fb_spot){plan->left, top},
                   (fb_spot){at_rank(plan, (double)plan->count), top}, 0.8);
    const size_t step = (size_t)ceil(1.1 * line / plan->per_rank);
    for (size_t rank = 1; rank <= plan->count; rank += step) {
        draw_tick(plan, (double)rank, top - line / 4, top);
        fb_canvas_text(canvas, (fb_spot){at_rank(plan, (double)rank), top - 0.7 * line},
                       fb_words(canvas->arena, "%zu", rank), (fb_lettering){0});
    }
    fb_canvas_text(canvas, (fb_spot){plan->left - 0.7 * line, top - 0.7 * line}, "Mean rank",
                   (fb_lettering){.align = FB_ENDS_THERE});

    const double end = 1 + plan->critical_difference, height = 1.3 * line;
    fb_canvas_line(canvas, (fb_spot){plan->left, height}, (fb_spot){at_rank(plan, end), height},
                   0.8);
    draw_tick(plan, 1, height - line / 5, height + line / 5);
    draw_tick(plan, end, height - line / 5, height + line / 5);
    fb_canvas_text(canvas, (fb_spot){at_rank(plan, (1 + end) / 2), height - 0.6 * line},
                   fb_words(canvas->arena, "CD = %.2f", plan->critical_difference),
                   (fb_lettering){0});
}

/* A bar for each longest run of methods within the critical difference. Returns where they end. */
static double draw_bars(const diagram *plan)
{
    double height = plan->top;
    for (size_t first = 0, last = 0, joined = 0; first < plan->count; first++) {
        const double from = plan->methods[first].rank;
        while (last + 1 < plan->count &&
               plan->methods[last + 1].rank - from <= plan->critical_difference)
            last++;
        if (last <= first || last <= joined)
            continue;
        joined = last;
        height += 0.45 * plan->line;
        const double overhang = plan->line / 5;
        fb_canvas_line(plan->canvas, (fb_spot){at_rank(plan, from) - overhang, height},
                       (fb_spot){at_rank(plan, plan->methods[last].rank) + overhang, height}, 3.5);
    }
    return height;
}

/* Returns where they end. */
static double draw_names(const diagram *plan, double below)
{
    for (size_t i = 0; i < plan->count; i++) {
        const bool left = i < plan->on_left;
        const double height = below + (double)(left ? i + 1 : plan->count - i) * plan->line;
        const double outward = (left ? -1 : 1) * plan->line / 4;
        const double edge = at_rank(plan, left ? 1 : (double)plan->count) + 2 * outward;
        draw_tick(plan, plan->methods[i].rank, plan->top, height);
        fb_canvas_line(plan->canvas, (fb_spot){at_rank(plan, plan->methods[i].rank), height},
                       (fb_spot){edge, height}, 0.8);
        fb_canvas_text(plan->canvas, (fb_spot){edge + outward, height}, plan->methods[i].name,
                       (fb_lettering){.align = left ? FB_ENDS_THERE : FB_STARTS_THERE});
    }
    return below + ((double)plan->on_left + 0.8) * plan->line;
}

static void write_caption(const fb_results *results, const fb_ranking *ranking, fb_strings *notes)
{
    fb_arena *arena = results->arena;
    fb_strings_add(arena, notes,
                   fb_words(arena,
                            "The ranks are over %zu data sets, and 1 is the best. A bar joins "
                            "methods that are within Nemenyi's critical difference (CD) at 0.05.",
                            ranking->dataset_count));
    const double p = ranking->test.p;
    fb_strings_add(arena, notes,
                   isnan(p) ? "All methods tie on every data set."
                            : fb_words(arena, "Friedman's test gives p = %.2g%s.", p,
                                       p < 0.05 ? "" : ", so no difference is shown to be real"));
    if (*ranking->left_out)
        fb_strings_add(arena, notes, ranking->left_out);
    fb_note_caveats(arena, ranking->caveats, notes);
}

static void add_diagram(const fb_report *report, const fb_grid_slice *slice)
{
    const fb_results *results = report->results;
    fb_arena *arena = results->arena;
    const fb_shown_measure score = fb_shown_score(results);
    const fb_ranking ranking = fb_rank_slice(results, slice, &score);
    const char *name = "nemenyi";
    for (size_t axis = 0; slice->place && axis < results->axis_count; axis++) {
        if (*slice->place->axes[axis])
            name = fb_words(arena, "%s-%s-%s", name, results->view->axes[axis].column,
                            fb_words_file_name(arena, slice->place->axes[axis]));
    }
    const char *title = fb_words_join(arena, fb_words(arena, "%s: mean ranks", score.label), ". ",
                                      fb_describe_axes(results, slice->place));
    fb_canvas canvas = {arena, &report->document->look, .picture = {name, .title = title}};
    double height = 0;
    if (ranking.variant_count >= 3) {
        const diagram plan = lay_out(&canvas, results, &ranking);
        draw_axis(&plan);
        height = draw_names(&plan, draw_bars(&plan));
        write_caption(results, &ranking, &canvas.picture.notes);
    }
    const fb_picture picture = fb_canvas_picture(&canvas, height);
    fb_document_add_picture(report->document, &picture);
}

void fb_add_nemenyi(fb_report *report)
{
    for (size_t i = 0; i < report->slice_count; i++)
        add_diagram(report, &report->slices[i]);
}
