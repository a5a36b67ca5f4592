/* OpenCV's XML cascades, through libxml2. */
#include "haar/cascade.h"

#include "core/file.h"
#include "core/memory.h"
#include "core/parse/number.h"

#include <float.h>
#include <libxml/parser.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_FILE = 64 << 20, MOST_RECTANGLES = 3, NODE_NUMBERS = 4, WORD_SIZE = 64 };

static const char BLANKS[] = " \t\r\n";

#define REFUSE(node, error, ...)                                                                   \
    (fb_error_set((error), FB_INVALID, __VA_ARGS__),                                               \
     fb_error_prefix((error), "line %ld", xmlGetLineNo(node)), FB_INVALID)

static xmlNode *child(xmlNode *parent, const char *name)
{
    xmlNode *node = xmlFirstElementChild(parent);
    while (node && strcmp((const char *)node->name, name) != 0)
        node = xmlNextElementSibling(node);
    return node;
}

static fb_status require(xmlNode *parent, const char *name, xmlNode **node, fb_error *error)
{
    *node = child(parent, name);
    return *node ? FB_OK : REFUSE(parent, error, "<%s> is missing", name);
}

/* Walks over the words of an element's own text. Entities are not followed. */
typedef struct {
    const xmlNode *piece;
    size_t position;
} words;

static bool next_word(words *text, char word[WORD_SIZE])
{
    for (; text->piece; text->piece = text->piece->next, text->position = 0) {
        if (text->piece->type != XML_TEXT_NODE)
            continue;
        const char *start = (const char *)text->piece->content;
        text->position += strspn(start + text->position, BLANKS);
        const size_t length = strcspn(start + text->position, BLANKS);
        snprintf(word, WORD_SIZE, "%.*s", (int)length, start + text->position);
        text->position += length;
        if (length > 0)
            return true;
    }
    return false;
}

static size_t count_words(const xmlNode *node)
{
    words text = {node->children, 0};
    char word[WORD_SIZE];
    size_t count = 0;
    while (next_word(&text, word))
        count++;
    return count;
}

static fb_status read_numbers(xmlNode *node, size_t count, double *numbers, fb_error *error)
{
    words text = {node->children, 0};
    char word[WORD_SIZE] = "";
    if (count_words(node) != count)
        return REFUSE(node, error, "<%s> must hold %zu number%s", node->name, count,
                      count == 1 ? "" : "s");
    for (size_t i = 0; i < count; i++) {
        next_word(&text, word);
        if (!fb_parse_double(word, &numbers[i]) || fabs(numbers[i]) > FLT_MAX)
            return REFUSE(node, error, "'%s' is not a number that float32 holds", word);
    }
    return FB_OK;
}

static fb_status read_field(xmlNode *parent, const char *name, size_t count, double *numbers,
                            fb_error *error)
{
    xmlNode *node;
    FB_TRY(require(parent, name, &node, error));
    return read_numbers(node, count, numbers, error);
}

static bool is_whole_within(double number, double least, double most)
{
    return number >= least && number <= most && number == floor(number);
}

static fb_status require_word(xmlNode *parent, const char *name, const char *wanted,
                              const char *noun, fb_error *error)
{
    xmlNode *node;
    FB_TRY(require(parent, name, &node, error));
    char word[WORD_SIZE] = "";
    next_word(&(words){node->children, 0}, word);
    if (strcmp(word, wanted) != 0)
        return REFUSE(node, error, "%s %s are not supported, only %s ones", word, noun, wanted);
    return FB_OK;
}

/* ---- Features ---- */

/* `reach` adds up the most that the negative and the positive rectangles can contribute. */
static fb_status read_rectangle(xmlNode *node, const fb_haar_shape *shape, fb_haar_weak *weak,
                                double reach[2], fb_error *error)
{
    enum { X, Y, WIDTH, HEIGHT, WEIGHT, FIELDS };
    double field[FIELDS];
    FB_TRY(read_numbers(node, FIELDS, field, error));
    if (!is_whole_within(field[X], 0, shape->width) ||
        !is_whole_within(field[Y], 0, shape->height) ||
        !is_whole_within(field[WIDTH], 0, shape->width - field[X]) ||
        !is_whole_within(field[HEIGHT], 0, shape->height - field[Y]))
        return REFUSE(node, error, "the rectangle is not whole pixels within the %u x %u window",
                      shape->width, shape->height);
    /* Within these limits, integers give the same sums as OpenCV's floats. */
    double *side = &reach[field[WEIGHT] > 0];
    *side += fabs(field[WEIGHT]) * field[WIDTH] * field[HEIGHT] * UINT8_MAX;
    if (!is_whole_within(field[WEIGHT], -0x1p16, 0x1p16) || *side > 0x1p24)
        return REFUSE(node, error,
                      "fractional weights, and features that can pass 2^24, are not supported");
    const fb_haar_rectangle rectangle = {(int32_t)field[X], (int32_t)field[Y],
                                         (int32_t)field[WIDTH], (int32_t)field[HEIGHT]};
    fb_haar_add_rectangle(weak, rectangle, (int32_t)field[WEIGHT], 0);
    return FB_OK;
}

static fb_status read_feature(xmlNode *node, const fb_haar_shape *shape, fb_haar_weak *weak,
                              fb_error *error)
{
    double tilted = 0, reach[2] = {0};
    if (child(node, "tilted"))
        FB_TRY(read_field(node, "tilted", 1, &tilted, error));
    if (tilted != 0)
        return REFUSE(node, error, "tilted features are not supported, only upright ones");
    xmlNode *list;
    FB_TRY(require(node, "rects", &list, error));
    if (xmlChildElementCount(list) > MOST_RECTANGLES)
        return REFUSE(list, error, "a feature has at most %d rectangles", MOST_RECTANGLES);
    for (xmlNode *item = xmlFirstElementChild(list); item; item = xmlNextElementSibling(item))
        FB_TRY(read_rectangle(item, shape, weak, reach, error));
    return FB_OK;
}

/* ---- Stages ---- */

typedef struct {
    fb_haar_weak weak;
    float left, right;
} stump;

typedef struct {
    fb_cascade *cascade;
    xmlNode **features;
    size_t feature_count;
    stump *stumps; /* of the stage being read */
} reading;

static fb_status read_stump(const reading *work, xmlNode *node, stump *read, fb_error *error)
{
    enum { LEFT, RIGHT, FEATURE, THRESHOLD };
    xmlNode *nodes;
    FB_TRY(require(node, "internalNodes", &nodes, error));
    if (count_words(nodes) > NODE_NUMBERS)
        return REFUSE(nodes, error, "trees are not supported as weak classifiers, only stumps");
    double field[NODE_NUMBERS], leaves[2];
    FB_TRY(read_numbers(nodes, NODE_NUMBERS, field, error));
    FB_TRY(read_field(node, "leafValues", 2, leaves, error));
    if (field[LEFT] != 0 || field[RIGHT] != -1)
        return REFUSE(nodes, error, "a stump's <internalNodes> must start with 0 -1");
    if (!is_whole_within(field[FEATURE], 0, (double)work->feature_count - 1))
        return REFUSE(nodes, error, "there is no feature number %g", field[FEATURE]);
    *read = (stump){{.threshold = (float)field[THRESHOLD]}, (float)leaves[0], (float)leaves[1]};
    return read_feature(work->features[(size_t)field[FEATURE]], &work->cascade->shape, &read->weak,
                        error);
}

static void split_sum(int64_t sum, int32_t *high, int32_t *low)
{
    *high = (int32_t)(sum >> FB_HAAR_LOW_BITS);
    *low = (int32_t)(sum & ((1 << FB_HAAR_LOW_BITS) - 1));
}

/* OpenCV adds float leaves in double. Here they are integers in units of 2^-47 of their total, so
 * a leaf is exact unless it is under 2^-23 of that. The stumps are stored by their number of
 * corners, which keeps the kernels' branches predictable. */
static void store_stage(const reading *work, float threshold, fb_haar_stage *stage)
{
    double total = 0;
    for (size_t i = 0; i < stage->weaks; i++)
        total += (double)fabsf(work->stumps[i].left) + fabsf(work->stumps[i].right);
    int exponent;
    frexp(total, &exponent);
    const double scale = ldexp(1, 48 - exponent);
    int64_t start = -(int64_t)ceil(fmax(-0x1p49, fmin(threshold * scale, 0x1p49)));
    size_t next = stage->first_weak;
    for (uint32_t corners = 0; corners <= FB_HAAR_CORNERS; corners++) {
        for (const stump *item = work->stumps; item < work->stumps + stage->weaks; item++) {
            if (item->weak.corners != corners)
                continue;
            const int64_t left = llrint(item->left * scale), right = llrint(item->right * scale);
            int32_t *table = work->cascade->tables + next * FB_HAAR_STUMP_ENTRIES;
            split_sum(left - right, &table[0], &table[1]);
            start += right;
            work->cascade->weaks[next++] = item->weak;
        }
    }
    split_sum(start, &stage->high, &stage->low);
}

static fb_status read_stages(const reading *work, xmlNode *list, fb_error *error)
{
    const float opencv_slack = 1e-5F;
    fb_haar_stage *stage = work->cascade->stages;
    uint32_t weaks = 0;
    for (xmlNode *node = xmlFirstElementChild(list); node; node = xmlNextElementSibling(node)) {
        double threshold;
        FB_TRY(read_field(node, "stageThreshold", 1, &threshold, error));
        stage->first_weak = weaks;
        for (xmlNode *item = xmlFirstElementChild(child(node, "weakClassifiers")); item;
             item = xmlNextElementSibling(item))
            FB_TRY(read_stump(work, item, &work->stumps[stage->weaks++], error));
        store_stage(work, (float)threshold - opencv_slack, stage);
        weaks += stage++->weaks;
    }
    return FB_OK;
}

/* ---- The whole ---- */

static fb_status read_shape(xmlNode *top, xmlNode *stages, fb_haar_shape *shape, fb_error *error)
{
    double width, height;
    FB_TRY(read_field(top, "width", 1, &width, error));
    FB_TRY(read_field(top, "height", 1, &height, error));
    if (!is_whole_within(width, 3, FB_HAAR_LONGEST_SIDE) ||
        !is_whole_within(height, 3, FB_HAAR_LONGEST_SIDE))
        return REFUSE(top, error, "the window's sides must be from 3 to %d", FB_HAAR_LONGEST_SIDE);
    *shape = (fb_haar_shape){FB_HAAR_STUMPS, (uint32_t)width, (uint32_t)height, .chains = 1};
    for (xmlNode *node = xmlFirstElementChild(stages); node; node = xmlNextElementSibling(node)) {
        xmlNode *list;
        FB_TRY(require(node, "weakClassifiers", &list, error));
        const size_t count = xmlChildElementCount(list);
        if (count == 0 || count > FB_HAAR_LONGEST_STAGE)
            return REFUSE(list, error, "a stage must have from 1 to %d weak classifiers",
                          FB_HAAR_LONGEST_STAGE);
        shape->stages++;
        shape->weaks += (uint32_t)count;
    }
    return shape->stages ? FB_OK : REFUSE(stages, error, "there is no stage");
}

static fb_status read_cascade(xmlNode *root, fb_arena *arena, fb_cascade *cascade, fb_error *error)
{
    xmlNode *top = xmlFirstElementChild(root), *stages, *features;
    if (!top || strcmp((const char *)root->name, "opencv_storage") != 0)
        return FB_FAIL(error, FB_INVALID, "this XML file is no OpenCV cascade");
    if (child(top, "size") && child(top, "stages"))
        return FB_FAIL(error, FB_INVALID,
                       "the old format of opencv_haartraining is not supported; OpenCV's "
                       "CascadeClassifier::convert gives the new one");
    FB_TRY(require_word(top, "stageType", "BOOST", "stages", error));
    FB_TRY(require_word(top, "featureType", "HAAR", "features", error));
    FB_TRY(require(top, "stages", &stages, error));
    FB_TRY(require(top, "features", &features, error));
    fb_haar_shape shape;
    FB_TRY(read_shape(top, stages, &shape, error));
    FB_TRY(fb_cascade_allocate(cascade, shape, error));
    cascade->chains[0].stages = shape.stages;

    reading work = {cascade, fb_arena_alloc(arena, xmlChildElementCount(features), sizeof(void *)),
                    .stumps = fb_arena_alloc(arena, FB_HAAR_LONGEST_STAGE, sizeof(stump))};
    if (!work.features || !work.stumps)
        return FB_OUT_OF_MEMORY(error);
    for (xmlNode *node = xmlFirstElementChild(features); node; node = xmlNextElementSibling(node))
        work.features[work.feature_count++] = node;
    return read_stages(&work, stages, error);
}

static void keep_quiet(void *context, const char *format, ...)
{
    (void)context, (void)format;
}

static fb_status parse(const fb_text *file, fb_cascade *cascade, fb_error *error)
{
    xmlSetGenericErrorFunc(NULL, keep_quiet);
    xmlResetLastError();
    xmlDoc *document = xmlReadMemory(fb_text_string(file), (int)file->length, NULL, NULL,
                                     XML_PARSE_NONET | XML_PARSE_BIG_LINES);
    if (!document) {
        const xmlError *fault = xmlGetLastError();
        if (!fault || !fault->message)
            return FB_FAIL(error, FB_INVALID, "the file is empty, and no XML cascade");
        return FB_FAIL(error, FB_INVALID, "line %d: this is no XML cascade, or a damaged one: %.*s",
                       fault->line, (int)strcspn(fault->message, "\n"), fault->message);
    }
    fb_arena arena = {0};
    const fb_status status = read_cascade(xmlDocGetRootElement(document), &arena, cascade, error);
    fb_arena_free(&arena);
    xmlFreeDoc(document);
    return status;
}

fb_status fb_cascade_read(const char *path, fb_cascade *cascade, fb_error *error)
{
    *cascade = (fb_cascade){0};
    fb_text file = {0};
    fb_status status = fb_file_read(path, LARGEST_FILE, &file, error);
    if (status == FB_OK && (status = parse(&file, cascade, error)) != FB_OK) {
        fb_error_prefix(error, "%s", path);
        fb_cascade_free(cascade);
    }
    fb_text_free(&file);
    return status;
}
