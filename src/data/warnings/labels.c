#include "data/warnings/warnings.h"

#include "core/memory.h"
#include "core/parse/number.h"
#include "data/table/roles.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { ROWS_FOR_EVIDENCE = 10, ROWS_TO_JUDGE = 2000, FEW_CLASSES = 30 };

static bool is_alone_in_class(const fb_dataset *dataset, size_t row)
{
    for (size_t i = 0; i < dataset->rows; i++) {
        if (i != row && dataset->labels[i] == dataset->labels[row])
            return false;
    }
    return true;
}

/* Columns named by numbers, such as wavelengths, make a header look like a row. */
static void warn_of_first_row(fb_raw_table *raw, const fb_dataset *dataset)
{
    const char *name = dataset->class_names[dataset->labels[0]];
    double number;
    if ((strcmp(raw->format, "csv") == 0 || strcmp(raw->format, "xlsx") == 0) &&
        raw->options->header == FB_HEADER_AUTO && !raw->columns[raw->width - 1].name &&
        dataset->rows >= ROWS_FOR_EVIDENCE && !fb_parse_double(name, &number) &&
        is_alone_in_class(dataset, 0))
        fb_raw_table_warn(
            raw,
            "the first row alone has the label '%.60s'; set header = yes if it names the columns",
            name);
}

static void warn_of_last_row(fb_raw_table *raw, const fb_dataset *dataset)
{
    static const char *const sums[] = {"total", "totals", "grand total", "sum", "mean", "average"};
    const size_t last = dataset->rows - 1;
    const char *name = dataset->class_names[dataset->labels[last]];
    for (size_t i = 0; i < FB_COUNT(sums); i++) {
        if (strcasecmp(name, sums[i]) == 0 && is_alone_in_class(dataset, last))
            fb_raw_table_warn(
                raw,
                "the last row alone has the label '%s'; set drop_classes = %s if it is "
                "a summary",
                name, name);
    }
}

static bool warn_of_label_name(fb_raw_table *raw, size_t label)
{
    for (size_t j = 0; j < label; j++) {
        if (raw->columns[j].role != FB_COLUMN_DROPPED && fb_is_named_as_label(raw, j)) {
            fb_raw_table_warn(
                raw,
                "the label is the last column, and %s is a feature; set label = %s if "
                "that is the label",
                fb_raw_table_title(raw, j).text, raw->columns[j].name);
            return true;
        }
    }
    return false;
}

/* How many values a feature takes in the first rows, if they are whole and few; otherwise 0. */
static size_t count_few_values(const fb_dataset *dataset, size_t feature)
{
    float seen[FEW_CLASSES];
    size_t count = 0;
    const size_t step = fb_divide_up(dataset->rows, ROWS_TO_JUDGE);
    for (size_t i = 0; i < dataset->rows; i += step) {
        const float value = dataset->values[i * dataset->features + feature];
        size_t k = 0;
        while (k < count && seen[k] != value)
            k++;
        if (k == FEW_CLASSES || !fb_is_whole(value))
            return 0;
        seen[k] = value;
        count += k == count;
    }
    return count;
}

/* ", such as label = 1 for column 1", naming the first column of a few words, or else of a few
 * whole numbers. */
static fb_text suggest_label(const fb_raw_table *raw, const fb_dataset *dataset)
{
    size_t best = FB_NO_COLUMN;
    for (size_t j = 0, feature = 0; j < raw->width; j++) {
        const fb_encoded_column *column = &dataset->encoding->columns[j];
        if (column->categories.count > 1 && 2 * column->categories.count <= dataset->rows) {
            best = j;
            break;
        }
        if (best == FB_NO_COLUMN && column->role == FB_COLUMN_NUMBER && !column->fractional) {
            const size_t values = count_few_values(dataset, feature);
            best = values > 1 && 3 * values <= dataset->rows ? j : best;
        }
        feature += fb_column_features(column);
    }
    fb_text advice = {0};
    fb_text_add(&advice, "set label to the right column");
    if (best != FB_NO_COLUMN)
        fb_text_printf(&advice, ", such as label = %s for %s", fb_raw_table_handle(raw, best).text,
                       fb_raw_table_title(raw, best).text);
    return advice;
}

typedef struct {
    bool numeric, fractional;
    double least, most;
    size_t lone;  /* classes of one row */
    size_t zeros; /* rows with the label 0 */
} label_facts;

static label_facts examine_labels(const fb_dataset *dataset)
{
    label_facts facts = {.numeric = true, .least = INFINITY, .most = -INFINITY};
    size_t *rows = fb_alloc_zero(dataset->classes, sizeof *rows);
    for (size_t i = 0; rows && i < dataset->rows; i++)
        rows[dataset->labels[i]]++;
    for (size_t c = 0; c < dataset->classes; c++) {
        double number = 0;
        facts.numeric &= fb_parse_double(dataset->class_names[c], &number);
        facts.fractional |= number != floor(number);
        facts.least = fmin(facts.least, number);
        facts.most = fmax(facts.most, number);
        facts.zeros += rows && number == 0 ? rows[c] : 0;
        facts.lone += rows && rows[c] == 1;
    }
    free(rows);
    return facts;
}

/* As in UCI's letter-recognition.data: the words come first, and all the rest are small counts. */
static bool labels_are_like_the_features(const fb_raw_table *raw, const fb_dataset *dataset,
                                         size_t label, label_facts facts)
{
    const fb_encoded_column *columns = dataset->encoding->columns;
    if (!facts.numeric || label < 3 || columns[0].categories.count < 2 ||
        (dataset->classes == 2 && raw->columns[label].name))
        return false;
    for (size_t j = 1; j < label; j++) {
        if (columns[j].role != FB_COLUMN_NUMBER || columns[j].fractional)
            return false;
    }
    float most = 0;
    for (size_t i = 1; i <= dataset->rows; i++)
        most = fmaxf(most, dataset->values[i * dataset->features - 1]);
    return facts.most <= 2 * most && most <= 2 * facts.most;
}

/* What is odd about the classes, or NULL. */
static const char *describe_oddity(const fb_dataset *dataset, label_facts facts)
{
    const bool sparse = facts.most - facts.least >= (double)dataset->classes;
    if (facts.numeric && 2 * dataset->classes > dataset->rows)
        return "so nearly every row is its own class, and it looks like a measurement or an id";
    if (2 * dataset->classes > dataset->rows)
        return "so nearly every row is its own class";
    if (facts.numeric && dataset->classes > FEW_CLASSES &&
        (facts.fractional ||
         (sparse && (10 * facts.lone > dataset->classes || dataset->classes > 200))))
        return "and looks like a measurement";
    /* As in tables of images that have the label first. */
    if (facts.numeric && dataset->classes >= 8 && 10 * facts.zeros >= 9 * dataset->rows)
        return "but is nearly always 0, like a pixel or a count";
    return NULL;
}

/* Only where nobody has said which column the label is. */
static void warn_of_label_column(fb_raw_table *raw, const fb_dataset *dataset, size_t label)
{
    const bool named = fb_is_named_as_label(raw, label);
    if ((!named && warn_of_label_name(raw, label)) || dataset->rows < ROWS_FOR_EVIDENCE)
        return;
    const label_facts facts = examine_labels(dataset);
    const fb_column_title title = fb_raw_table_title(raw, label);
    const char *oddity = describe_oddity(dataset, facts);
    if (named && (!oddity || (2 * facts.lone <= dataset->classes && !facts.fractional)))
        return;
    const bool alike = labels_are_like_the_features(raw, dataset, label, facts);
    if (!oddity && !alike && dataset->classes > 1)
        return;
    fb_text advice = suggest_label(raw, dataset);
    if (oddity)
        fb_raw_table_warn(
            raw,
            "the label, %s, gives %zu classes for %zu rows, %s; %s, or to %zu if it is this one",
            title.text, dataset->classes, dataset->rows, oddity, fb_text_string(&advice),
            label + 1);
    else if (dataset->classes == 1)
        fb_raw_table_warn(raw,
                          "the label, %s, gives only one class; %s, or to %zu if it is this one",
                          title.text, fb_text_string(&advice), label + 1);
    else
        fb_raw_table_warn(
            raw,
            "the label, %s, holds numbers like its neighbours, and only %s holds words; "
            "set label = 1 if that is the label, or label = %zu",
            title.text, fb_raw_table_title(raw, 0).text, label + 1);
    fb_text_free(&advice);
}

void fb_warn_of_labels(fb_raw_table *raw, const fb_dataset *dataset)
{
    if (!dataset->labels)
        return;
    if (raw->usual_label_end)
        warn_of_label_column(raw, dataset, raw->usual_label_end - 1);
    else if (!*raw->options->label && dataset->rows >= ROWS_FOR_EVIDENCE &&
             10 * dataset->classes > 9 * dataset->rows)
        fb_raw_table_warn(
            raw,
            "the labels give %zu classes for %zu rows, so nearly every row is its own "
            "class; are they ids or measurements?",
            dataset->classes, dataset->rows);
    warn_of_first_row(raw, dataset);
    warn_of_last_row(raw, dataset);
}
