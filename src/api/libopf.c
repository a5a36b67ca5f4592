/* The file is little-endian words: a header, one record per row, and then the row numbers in the
 * order of their costs, which is the order in which LibOPF tries them. */
#include "api/libopf.h"

#include "core/file.h"
#include "core/little_endian.h"
#include "core/memory.h"
#include "learners/opf/predecessors.h"
#include "learners/opf/supervised.h"
#include "metric/check.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    int32_t rows, classes, features;
    uint32_t
        density_fields[5]; /* used by LibOPF's other classifiers; zero for the complete graph */
} libopf_header;

/* The row's features follow. */
typedef struct {
    int32_t id, true_label;
    uint32_t predecessor; /* -1, which is FB_NO_ROW, for a prototype */
    int32_t label;
    float weight; /* the cost, on LibOPF's scale */
    float unused[2];
} libopf_record;

enum {
    HEADER_WORDS = sizeof(libopf_header) / FB_WORD,
    RECORD_WORDS = sizeof(libopf_record) / FB_WORD
};

static float weight_of(float cost)
{
    return (float)(100000 * log((double)(cost + 1)));
}

static uint64_t file_words(const libopf_header *header)
{
    return HEADER_WORDS + (uint64_t)header->rows * (RECORD_WORDS + (uint64_t)header->features + 1);
}

bool fb_libopf_model_recognised(const void *bytes, size_t length)
{
    static const uint32_t zeros[5];
    libopf_header header;
    if (length < sizeof header)
        return false;
    fb_copy_words(&header, bytes, HEADER_WORDS);
    return header.rows > 0 && header.classes > 0 && header.features > 0 &&
           (memcmp(header.density_fields, zeros, sizeof zeros) == 0 ||
            file_words(&header) == length / FB_WORD);
}

static fb_status check_header(const libopf_header *header, size_t length, fb_error *error)
{
    if (length % FB_WORD != 0 || file_words(header) != length / FB_WORD)
        return FB_FAIL(error, FB_INVALID,
                       "a LibOPF model of %" PRId32 " rows and %" PRId32 " features is not %zu "
                       "bytes long; the file is truncated or damaged",
                       header->rows, header->features, length);
    for (size_t i = 0; i < FB_COUNT(header->density_fields); i++) {
        if (header->density_fields[i] != 0)
            return FB_FAIL(error, FB_INVALID,
                           "this LibOPF model holds densities, so it is of another classifier; "
                           "only those of opf_train can be used");
    }
    return FB_OK;
}

/* LibOPF gives a tie to the row that it tries first, and we to the lowest row. Numbering the rows
 * by their place in its order makes the two rules one. */
static fb_status read_places(const uint8_t *order, size_t rows, uint32_t *places, fb_error *error)
{
    for (size_t row = 0; row < rows; row++)
        places[row] = FB_NO_ROW;
    for (uint32_t place = 0; place < rows; place++) {
        const uint32_t row = fb_word_at(order, place);
        if (row >= rows || places[row] != FB_NO_ROW)
            return FB_FAIL(error, FB_INVALID,
                           "the LibOPF model is damaged: its order does not list each row once");
        places[row] = place;
    }
    return FB_OK;
}

typedef struct {
    uint32_t *places;
    float *weights;
    int32_t *labels; /* the true labels of all rows, and then the assigned ones */
} import_buffers;

static fb_status read_records(const uint8_t *records, fb_model *model, import_buffers buffers,
                              fb_error *error)
{
    const size_t rows = model->trained.rows.rows, features = model->trained.rows.features;
    const size_t record_size = (RECORD_WORDS + features) * FB_WORD;
    FB_TRY(read_places(records + rows * record_size, rows, buffers.places, error));
    for (size_t row = 0; row < rows; row++, records += record_size) {
        libopf_record record;
        fb_copy_words(&record, records, RECORD_WORDS);
        const bool prototype = record.predecessor == FB_NO_ROW;
        if (!prototype && record.predecessor >= rows)
            return FB_FAIL(error, FB_INVALID, "row %zu has a predecessor that is no row", row + 1);
        const size_t place = buffers.places[row];
        fb_copy_words(model->values + place * features, records + sizeof record, features);
        fb_trained_forest(&model->trained)->predecessors[place] =
            prototype ? FB_NO_ROW : buffers.places[record.predecessor];
        buffers.weights[place] = record.weight;
        buffers.labels[place] = record.true_label;
        buffers.labels[rows + place] = record.label;
    }
    return FB_OK;
}

/* The stored weights have lost digits to the logarithm, so the costs are computed again along the
 * stored paths. The weights then tell whether LibOPF used the same distance. */
static fb_status recover_costs(fb_model *model, const float *weights, fb_error *error)
{
    const float tolerance = 1; /* 1e-5 of a large cost: far above rounding, on any compiler */
    const fb_matrix rows = model->trained.rows;
    const fb_forest *forest = fb_trained_forest(&model->trained);
    float *costs = forest->costs;
    FB_TRY(fb_check_rows(FB_EUCLIDEAN, rows, NULL, error));
    FB_TRY(
        fb_costs_from_predecessors(FB_METRIC_euclidean, rows, forest->predecessors, costs, error));
    for (size_t row = 0; row < rows.rows; row++) {
        if (!(fabsf(weight_of(costs[row]) - weights[row]) <= tolerance))
            return FB_FAIL(error, FB_INVALID,
                           "the LibOPF model has a cost of %g where its features give %g; it is "
                           "damaged, or was trained on other distances than LibOPF's default",
                           weights[row], weight_of(costs[row]));
    }
    return FB_OK;
}

static fb_status import_rows(const uint8_t *records, fb_model *model, import_buffers buffers,
                             fb_error *error)
{
    const fb_matrix rows = model->trained.rows;
    FB_TRY(read_records(records, model, buffers, error));
    FB_TRY(recover_costs(model, buffers.weights, error));
    FB_TRY(fb_encode_integer_labels(buffers.labels, 2 * rows.rows, rows.features, &model->encoding,
                                    error));
    memcpy(model->labels, buffers.labels, rows.rows * sizeof *buffers.labels);
    memcpy(fb_trained_forest(&model->trained)->labels, buffers.labels + rows.rows,
           rows.rows * sizeof *buffers.labels);
    return fb_model_complete(model, error);
}

fb_status fb_libopf_model_parse(const void *bytes, size_t length, fb_model **model, fb_error *error)
{
    libopf_header header;
    fb_copy_words(&header, bytes, HEADER_WORDS);
    FB_TRY(check_header(&header, length, error));
    const size_t rows = (size_t)header.rows;
    const fb_params params = fb_params_default();
    const fb_method *method;
    FB_TRY(fb_method_find("opf-fast", &method, error));
    FB_TRY(fb_model_new(method, &params, rows, (size_t)header.features, model, error));

    fb_arena arena = {0};
    const import_buffers buffers = {
        .places = fb_arena_alloc(&arena, rows, sizeof *buffers.places),
        .weights = fb_arena_alloc(&arena, rows, sizeof *buffers.weights),
        .labels = fb_arena_alloc(&arena, 2 * rows, sizeof *buffers.labels),
    };
    const uint8_t *records = (const uint8_t *)bytes + sizeof header;
    const fb_status status =
        arena.failed ? FB_OUT_OF_MEMORY(error) : import_rows(records, *model, buffers, error);
    fb_arena_free(&arena);
    return status;
}

int32_t fb_libopf_label(const fb_model *model, size_t class_number)
{
    return model->label_values[0] >= 1 ? model->label_values[class_number]
                                       : (int32_t)class_number + 1;
}

static void write_words(FILE *stream, const void *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const uint32_t word = fb_word_at(words, i);
        fwrite_unlocked(&word, FB_WORD, 1, stream);
    }
}

static void write_records(FILE *stream, const fb_model *model)
{
    const fb_matrix rows = model->trained.rows;
    const fb_forest *forest = fb_trained_forest(&model->trained);
    const libopf_header header = {.rows = (int32_t)rows.rows,
                                  .classes = fb_libopf_label(model, fb_model_classes(model) - 1),
                                  .features = (int32_t)rows.features};
    write_words(stream, &header, HEADER_WORDS);
    for (size_t row = 0; row < rows.rows; row++) {
        const libopf_record record = {
            .id = (int32_t)row,
            .true_label = fb_libopf_label(model, (size_t)model->trained.labels[row]),
            .predecessor = forest->predecessors[row],
            .label = fb_libopf_label(model, (size_t)forest->labels[row]),
            .weight = weight_of(forest->costs[row]),
        };
        write_words(stream, &record, RECORD_WORDS);
        write_words(stream, fb_row(rows, row), rows.features);
    }
}

/* In the order (cost, row), so that LibOPF settles ties as we do. */
static void write_order(FILE *stream, const fb_forest *forest, fb_neighbor *by_cost)
{
    for (uint32_t row = 0; row < forest->rows; row++)
        by_cost[row] = (fb_neighbor){row, forest->costs[row]};
    fb_sort_neighbors(by_cost, forest->rows);
    for (size_t place = 0; place < forest->rows; place++)
        write_words(stream, &by_cost[place].row, 1);
}

fb_status fb_libopf_model_write(const fb_model *model, const char *path, fb_error *error)
{
    const fb_trained *trained = &model->trained;
    if (!fb_trained_forest(trained) && !fb_trained_can(trained, FB_FINDS_NEIGHBORS))
        return FB_FAIL(error, FB_INVALID,
                       "LibOPF's classifier.opf holds costs, and this model goes by densities");
    if (!fb_trained_forest(trained))
        return FB_FAIL(error, FB_INVALID, "LibOPF reads only OPF models, and this one is of %s",
                       trained->method->info.name);
    if (trained->params.metric != FB_METRIC_euclidean)
        return FB_FAIL(error, FB_INVALID,
                       "a classifier.opf cannot name its metric, so LibOPF would take this %s "
                       "model for a Euclidean one; use `forestbench predict`, or train without "
                       "--metric",
                       fb_metrics[trained->params.metric].name);
    fb_neighbor *by_cost = fb_alloc(trained->rows.rows, sizeof *by_cost);
    if (!by_cost)
        return FB_OUT_OF_MEMORY(error);
    fb_output output;
    fb_status status = fb_output_open(&output, path, error);
    if (status == FB_OK) {
        write_records(output.stream, model);
        write_order(output.stream, fb_trained_forest(trained), by_cost);
        status = fb_output_commit(&output, error);
    }
    free(by_cost);
    return status;
}
