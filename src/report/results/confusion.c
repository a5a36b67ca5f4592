#include "report/results/confusion.h"

#include "data/dictionary.h"
#include "harness/store/detail_files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* One group's sums while the file is read. */
typedef struct {
    fb_dictionary pairs; /* "TRUE\nPREDICTED", numbering the counts */
    fb_dictionary classes;
} tally;

typedef struct {
    const fb_results *results;
    const char *path;
    fb_table file;
    fb_dictionary cells; /* the ids of the `ok` cells */
    size_t *cell_groups;
    bool *cell_seen;
    tally *tallies;
    fb_confusion *confusions;
    fb_text pair;
} reading;

static int32_t number_of(fb_dictionary *dictionary, const char *word)
{
    return fb_dictionary_add(dictionary, word, strlen(word));
}

static bool list_cells(reading *work)
{
    const fb_results *results = work->results;
    for (size_t g = 0; g < results->group_count; g++) {
        const fb_group *group = &results->groups[g];
        for (size_t i = 0; i < group->row_count; i++) {
            const int32_t cell =
                number_of(&work->cells, fb_results_text(results, group->rows[i], "cell_id"));
            if (cell < 0)
                return false;
            work->cell_groups[cell] = g;
        }
    }
    return true;
}

/* A line of a cell that is not `ok`, or that has no row in runs.csv yet, is passed over. */
static fb_status add_line(reading *work, size_t line, fb_error *error)
{
    const char *id = fb_table_text(&work->file, line, "cell_id");
    const int32_t cell = fb_dictionary_find(&work->cells, id, strlen(id));
    const double count = fb_table_number(&work->file, line, "count");
    if (!(count >= 0 && count < 1e15))
        return FB_FAIL(error, FB_INVALID, "%s:%zu: '%s' is not a count of rows", work->path,
                       line + 2, fb_table_text(&work->file, line, "count"));
    if (cell < 0 || count == 0)
        return FB_OK;
    tally *sums = &work->tallies[work->cell_groups[cell]];
    fb_confusion *confusion = &work->confusions[work->cell_groups[cell]];
    confusion->rounds += !work->cell_seen[cell];
    work->cell_seen[cell] = true;
    const char *truth = fb_table_text(&work->file, line, "true");
    const char *predicted = fb_table_text(&work->file, line, "predicted");
    fb_text_clear(&work->pair);
    fb_text_printf(&work->pair, "%s\n%s", truth, predicted);
    const int32_t pair = work->pair.failed ? -1 : number_of(&sums->pairs, work->pair.data);
    if (pair < 0 || number_of(&sums->classes, truth) < 0 ||
        number_of(&sums->classes, predicted) < 0 ||
        !fb_arena_reserve(work->results->arena, &confusion->counts, &confusion->capacity,
                          sums->pairs.count, sizeof *confusion->counts))
        return FB_OUT_OF_MEMORY(error);
    confusion->count = sums->pairs.count;
    confusion->counts[pair].count += count;
    return FB_OK;
}

static int by_classes(const void *left, const void *right)
{
    const fb_confusion_count *a = left, *b = right;
    if (a->truth != b->truth)
        return a->truth < b->truth ? -1 : 1;
    return (a->predicted > b->predicted) - (a->predicted < b->predicted);
}

static void put_in_order(fb_arena *arena, tally *sums, fb_confusion *confusion)
{
    if (confusion->count == 0)
        return;
    fb_dictionary *classes = &sums->classes;
    fb_dictionary_sort(classes);
    for (size_t i = 0; i < classes->count; i++)
        fb_strings_add(arena, &confusion->classes, fb_words(arena, "%s", classes->words[i]));
    for (size_t i = 0; i < confusion->count; i++) {
        const char *truth = sums->pairs.words[i];
        const size_t length = strcspn(truth, "\n");
        const char *predicted = truth + length + 1;
        confusion->counts[i].truth = (size_t)fb_dictionary_find(classes, truth, length);
        confusion->counts[i].predicted =
            (size_t)fb_dictionary_find(classes, predicted, strlen(predicted));
    }
    qsort(confusion->counts, confusion->count, sizeof *confusion->counts, by_classes);
}

static fb_status sum_file(reading *work, fb_error *error)
{
    static const char *const needed[] = {"cell_id", "true", "predicted", "count"};
    const fb_results *results = work->results;
    FB_TRY(fb_table_read(&work->file, work->path, error));
    for (size_t i = 0; i < FB_COUNT(needed); i++) {
        if (fb_table_column(&work->file, needed[i]) == FB_NO_COLUMN)
            return FB_FAIL(error, FB_INVALID, "%s has no column '%s'", work->path, needed[i]);
    }
    if (!list_cells(work))
        return FB_OUT_OF_MEMORY(error);
    for (size_t line = 0; line < work->file.rows; line++)
        FB_TRY(add_line(work, line, error));
    for (size_t g = 0; g < results->group_count; g++)
        put_in_order(results->arena, &work->tallies[g], &work->confusions[g]);
    return results->arena->failed ? FB_OUT_OF_MEMORY(error) : FB_OK;
}

fb_status fb_confusions_read(const fb_results *results, fb_confusion **confusions, fb_error *error)
{
    fb_arena *arena = results->arena;
    const size_t rows = results->store.runs.rows;
    reading work = {results,
                    fb_words(arena, "%s/" FB_CONFUSION_FILE, results->store.folder),
                    .cell_groups = fb_arena_alloc(arena, rows, sizeof(size_t)),
                    .cell_seen = fb_arena_zero(arena, rows, sizeof(bool)),
                    .tallies = fb_arena_zero(arena, results->group_count, sizeof(tally)),
                    .confusions = fb_arena_zero(arena, results->group_count, sizeof(fb_confusion))};
    *confusions = work.confusions;
    if (arena->failed)
        return FB_OUT_OF_MEMORY(error);
    const fb_status status = access(work.path, F_OK) == 0 ? sum_file(&work, error) : FB_OK;
    for (size_t g = 0; g < results->group_count; g++) {
        fb_dictionary_free(&work.tallies[g].pairs);
        fb_dictionary_free(&work.tallies[g].classes);
    }
    fb_dictionary_free(&work.cells);
    fb_table_free(&work.file);
    fb_text_free(&work.pair);
    return status;
}

fb_class_scores *fb_confusion_scores(fb_arena *arena, const fb_confusion *confusion)
{
    fb_class_scores *scores = fb_arena_zero(arena, confusion->classes.count, sizeof *scores);
    for (size_t i = 0; scores && i < confusion->count; i++) {
        const fb_confusion_count *pair = &confusion->counts[i];
        scores[pair->truth].rows += pair->count;
        scores[pair->predicted].predicted += pair->count;
        scores[pair->truth].right += pair->truth == pair->predicted ? pair->count : 0;
    }
    for (size_t i = 0; scores && i < confusion->classes.count; i++) {
        fb_class_scores *own = &scores[i];
        if (own->right > 0) {
            own->precision = own->right / own->predicted;
            own->recall = own->right / own->rows;
            own->f1 = 2 * own->right / (own->rows + own->predicted);
        }
    }
    return scores;
}
