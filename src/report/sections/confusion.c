/* Each method's confusion matrix on a data set, as a table and as a heat map. */
#include "report/render/canvas.h"
#include "report/sections/common.h"

#include <math.h>

/* Beyond these, confusion.csv has the counts. */
enum { MOST_CLASSES = 100, MOST_VARIANTS = 12 };

static void fill_table(const fb_confusion *confusion, fb_text_table *table)
{
    const fb_strings *classes = &confusion->classes;
    table->key_columns = 1;
    fb_text_table_add_column(table, "True class", FB_TEXT_TABLE_NAME);
    for (size_t i = 0; i < classes->count; i++)
        fb_text_table_add_column(table, classes->items[i], FB_TEXT_TABLE_NUMBER);
    for (size_t truth = 0, next = 0; truth < classes->count; truth++) {
        fb_text_table_add(table, classes->items[truth]);
        for (size_t predicted = 0; predicted < classes->count; predicted++) {
            const fb_confusion_count *pair = &confusion->counts[next];
            const bool listed =
                next < confusion->count && pair->truth == truth && pair->predicted == predicted;
            fb_text_table_add_value(table, listed ? pair->count : 0);
            next += listed;
        }
    }
}

/* The square of cells, and what is round it. */
typedef struct {
    fb_canvas *canvas;
    fb_strings names;
    double line; /* the height of a line of text */
    double name_room;
    fb_spot corner;
    double cell, side;
} heat_map;

static heat_map lay_out(fb_canvas *canvas, const fb_strings *classes)
{
    const double width = canvas->look->width, character = fb_look_character(canvas->look);
    heat_map map = {canvas, .line = 2.2 * character};
    const size_t longest = (size_t)fmax(0.25 * width / character, 4);
    for (size_t i = 0; i < classes->count; i++)
        fb_strings_add(canvas->arena, &map.names,
                       fb_words_shorten(canvas->arena, classes->items[i], longest));
    map.name_room = fb_canvas_room(canvas, &map.names);
    const double left = 1.7 * map.line + map.name_room, right = 4.2 * map.line;
    map.cell = fmin(4 * map.line, fmax(width - left - right, 0.3) / (double)classes->count);
    map.side = map.cell * (double)classes->count;
    map.corner = (fb_spot){left + (width - left - right - map.side) / 2, 0.6 * map.line};
    return map;
}

static void draw_frame(fb_canvas *canvas, fb_spot corner, fb_spot opposite)
{
    const fb_spot corners[] = {corner, {opposite.x, corner.y}, opposite, {corner.x, opposite.y}};
    for (size_t i = 0; i < FB_COUNT(corners); i++)
        fb_canvas_line(canvas, corners[i], corners[(i + 1) % FB_COUNT(corners)], 0.6);
}

static void draw_cells(const heat_map *map, const fb_confusion *confusion)
{
    fb_canvas *canvas = map->canvas;
    const fb_class_scores *scores = fb_confusion_scores(canvas->arena, confusion);
    const double shrink = fmax(0, 1 - map->cell / (3.3 * fb_look_character(canvas->look)));
    const int decimals = map->cell > 5.5 * fb_look_character(canvas->look);
    for (size_t i = 0; scores && i < confusion->count; i++) {
        const fb_confusion_count *pair = &confusion->counts[i];
        const double share = pair->count / scores[pair->truth].rows;
        const fb_spot at = {map->corner.x + (double)pair->predicted * map->cell,
                            map->corner.y + (double)pair->truth * map->cell};
        fb_canvas_box(canvas, at, (fb_spot){at.x + map->cell, at.y + map->cell}, share);
        if (shrink < 0.3 && share > (decimals ? 0.0005 : 0.005))
            fb_canvas_text(canvas, (fb_spot){at.x + map->cell / 2, at.y + map->cell / 2},
                           fb_words(canvas->arena, "%.*f", decimals, 100 * share),
                           (fb_lettering){.white = share > 0.55, .shrink = shrink});
    }
    draw_frame(canvas, map->corner,
               (fb_spot){map->corner.x + map->side, map->corner.y + map->side});
}

/* Returns how far down they reach. */
static double draw_names(const heat_map *map)
{
    const double bottom = map->corner.y + map->side, gap = map->line / 3;
    const bool upright = map->name_room > map->cell;
    const size_t step = (size_t)ceil(0.8 * map->line / map->cell);
    for (size_t i = 0; i < map->names.count; i += step) {
        const double along = ((double)i + 0.5) * map->cell;
        fb_canvas_text(map->canvas, (fb_spot){map->corner.x - gap, map->corner.y + along},
                       map->names.items[i], (fb_lettering){.align = FB_ENDS_THERE});
        fb_canvas_text(map->canvas,
                       (fb_spot){map->corner.x + along, bottom + (upright ? gap : 2 * gap)},
                       map->names.items[i],
                       (fb_lettering){upright ? FB_ENDS_THERE : FB_CENTRED, .upright = upright});
    }
    const double below = bottom + (upright ? map->name_room : map->line) + map->line;
    fb_canvas_text(map->canvas, (fb_spot){map->corner.x + map->side / 2, below}, "Predicted class",
                   (fb_lettering){0});
    fb_canvas_text(map->canvas,
                   (fb_spot){map->corner.x - map->name_room - map->line, bottom - map->side / 2},
                   "True class", (fb_lettering){.upright = true});
    return below + 0.8 * map->line;
}

static void draw_scale(const heat_map *map)
{
    enum { STEPS = 50, LABELS = 2 };
    const double left = map->corner.x + map->side + 0.7 * map->line, right = left + 0.7 * map->line;
    const double top = map->corner.y, bottom = top + map->side;
    for (int i = 0; i < STEPS; i++)
        fb_canvas_box(map->canvas, (fb_spot){left, bottom - map->side * i / STEPS},
                      (fb_spot){right, top}, (i + 0.5) / STEPS);
    draw_frame(map->canvas, (fb_spot){left, top}, (fb_spot){right, bottom});
    for (int i = 0; i <= LABELS; i++)
        fb_canvas_text(map->canvas,
                       (fb_spot){right + map->line / 4, bottom - map->side * i / LABELS},
                       fb_words(map->canvas->arena, "%d%%", 100 * i / LABELS),
                       (fb_lettering){.align = FB_STARTS_THERE});
}

static double draw_heat_map(fb_canvas *canvas, const fb_confusion *confusion)
{
    const heat_map map = lay_out(canvas, &confusion->classes);
    draw_cells(&map, confusion);
    draw_scale(&map);
    return draw_names(&map);
}

/* `group` is NULL where there is to be none, so that any old files are removed. */
static void add_confusion(fb_report *report, const char *variant, const fb_group *group)
{
    const fb_results *results = report->results;
    fb_arena *arena = results->arena;
    const fb_confusion *confusion = group ? &report->confusions[group - results->groups] : NULL;
    fb_text_table table = fb_dataset_table(report, "confusion", "");
    table.name = fb_words(arena, "%s-%s", table.name, fb_words_file_name(arena, variant));
    table.title = fb_words(arena, "%sConfusion matrix of %s", table.title, variant);
    fb_canvas canvas = {arena, &report->document->look, .picture = {table.name, .title = ""}};
    double height = 0;
    if (confusion && confusion->count && confusion->classes.count <= MOST_CLASSES) {
        const char *over = fb_words(arena, "%s, over %s.", fb_describe_place(results, group),
                                    fb_words_count(arena, confusion->rounds, "round"));
        fb_strings *notes = &canvas.picture.notes;
        const unsigned caveats = fb_group_caveats(group, confusion->rounds, false);
        fb_text_table_note(&table, fb_words(arena,
                                            "%s Test rows, by their true class (rows) and "
                                            "their predicted class (columns).",
                                            over));
        fb_strings_add(arena, notes,
                       fb_words(arena,
                                "%s Each cell is a percentage of the test rows "
                                "of its true class.",
                                over));
        canvas.picture.title = fb_marked(arena, table.title, caveats, notes);
        table.title = fb_marked(arena, table.title, caveats, &table.notes);
        fb_note_circumstances(results, report->grid, notes);
        fill_table(confusion, &table);
        height = draw_heat_map(&canvas, confusion);
    }
    const fb_picture picture = fb_canvas_picture(&canvas, height);
    fb_document_add_picture(report->document, &picture);
    fb_document_add_table(report->document, &table);
}

void fb_add_confusions(fb_report *report)
{
    const fb_results *results = report->results;
    const fb_group_grid *grid = report->grid;
    if (!*results->score)
        return;
    const size_t place = fb_grid_fullest_place(grid, fb_shown_score(results).index);
    for (size_t i = 0, shown = 0; i < grid->variant_count; i++) {
        const fb_group *group = fb_grid_group(grid, place, grid->variants[i]);
        shown += group && group->row_count;
        add_confusion(report, results->variants.items[grid->variants[i]],
                      shown <= MOST_VARIANTS ? group : NULL);
    }
}
