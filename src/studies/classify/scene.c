#include "studies/classify/scene.h"

#include "haar/image/image.h"
#include "methods/trained.h"
#include "studies/classify/map.h"
#include "studies/external/external.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t height;
    int32_t unlabelled; /* the class of such pixels in the data set, or -1 */
} header;

enum { HEADER, PIXELS };

static int32_t find_class(char *const *names, size_t count, const char *name)
{
    for (size_t c = 0; c < count; c++) {
        if (strcmp(names[c], name) == 0)
            return (int32_t)c;
    }
    return -1;
}

/* A class's place among the scene's labelled classes, which gives it its colour; -1 for the rest.
 */
static int32_t colour_number(const fb_dataset *scene, const char *name)
{
    const int32_t number = find_class(scene->class_names, scene->classes, name);
    const int32_t unlabelled = find_class(scene->class_names, scene->classes, FB_UNLABELLED_PIXEL);
    return number == unlabelled ? -1 : number - (unlabelled >= 0 && number > unlabelled);
}

static void note_colours(const fb_dataset *scene, fb_shared_input *shared)
{
    char legend[1000] = "";
    for (size_t c = 0; c < scene->classes; c++)
        fb_add_word(legend, sizeof legend, "%s=#%06x", scene->class_names[c],
                    fb_class_colour(colour_number(scene, scene->class_names[c])));
    fb_shared_input_note(shared, "map_colours", "%s", legend);
}

static fb_status load_every_pixel(fb_data_options options, size_t height, fb_dataset *scene,
                                  fb_error *error)
{
    if (height == 0)
        return FB_FAIL(error, FB_INVALID,
                       "map = yes needs a scene, which is a MATLAB cube of height x width x bands; "
                       "set it only in the sections of scenes");
    FB_TRY(fb_image_check_writable("map.png", error));
    *options.drop_classes = '\0';
    options.stride = 1;
    options.rows = options.expected_rows = 0;
    if (options.missing == FB_MISSING_DROP)
        options.missing = FB_MISSING_IMPUTE;
    FB_TRY(fb_data_load(&options, scene, error));
    return scene->rows % height == 0
               ? FB_OK
               : FB_FAIL(error, FB_INVALID,
                         "map = yes needs a label for every pixel; use 0 for none");
}

fb_status fb_scene_attach(const fb_data_options *options, const fb_dataset *data, bool map,
                          fb_shared_input *shared, fb_error *error)
{
    header head = {data->scene_height, -1};
    if (head.height)
        head.unlabelled = find_class(data->class_names, data->classes, FB_UNLABELLED_PIXEL);
    if (head.unlabelled >= 0)
        fb_shared_input_note(shared, "warning_scene",
                             "the unlabelled pixels (label 0) count as a class, as in Iwashita's "
                             "thesis, and only labelled_accuracy leaves them out; `drop_classes = "
                             "0` keeps them out of training and of every measure");
    FB_TRY(fb_shared_input_attach(shared, &head, sizeof head, error));
    fb_dataset scene = {0};
    fb_status status = map ? load_every_pixel(*options, head.height, &scene, error) : FB_OK;
    if (status == FB_OK && map && scene.features != data->features)
        status = FB_FAIL(error, FB_INVALID,
                         "map = yes needs the same features in every pixel; remove categorical");
    if (status == FB_OK)
        status = fb_shared_input_attach_dataset(shared, &scene, error);
    if (status == FB_OK && map)
        note_colours(&scene, shared);
    fb_dataset_free(&scene);
    return status;
}

void fb_scene_score(const fb_classifying *state, const fb_part *scene, fb_outcome *outcome)
{
    const header *head = scene[HEADER].bytes;
    size_t labelled = 0, correct = 0;
    for (size_t q = 0; head->unlabelled >= 0 && q < state->test.rows; q++) {
        if (state->test.labels[q] != head->unlabelled) {
            labelled++;
            correct += state->predicted[q] == state->test.labels[q];
        }
    }
    if (labelled > 0 && !*outcome->wrong)
        outcome->values[FB_CLASSIFY_LABELLED_ACCURACY] = (double)correct / (double)labelled;
}

/* Another program keeps no model, so it is trained again. */
static fb_status classify_pixels(const fb_classifying *state, const fb_cell *cell,
                                 fb_classifying *whole, fb_error *error)
{
    if (fb_variant_is_external(&cell->variant)) {
        const fb_cell chosen = fb_classify_chosen_cell(state, cell);
        fb_outcome outcome = {0};
        return fb_classify_run(whole, &chosen, &outcome, error);
    }
    whole->found =
        fb_alloc(whole->test.rows, fb_trained_width(&state->trained) * sizeof *whole->found);
    whole->predicted = fb_alloc(whole->test.rows, sizeof *whole->predicted);
    if (!whole->found || !whole->predicted)
        return FB_OUT_OF_MEMORY(error);
    const fb_status status =
        fb_trained_predict(&state->trained, fb_dataset_matrix(&whole->test), whole->found,
                           whole->predicted, cell->context, error);
    fb_context_take_trace(cell->context);
    return status;
}

/* Turns the class numbers of `dataset` into the scene's colour numbers. */
static void recolour(int32_t *classes, const fb_part *dataset, const fb_dataset *scene,
                     fb_arena *arena)
{
    const size_t count = fb_parts_dataset(dataset).classes;
    char **names = fb_parts_class_names(dataset, arena);
    int32_t *colours = fb_arena_alloc(arena, count, sizeof *colours);
    if (arena->failed)
        return;
    for (size_t c = 0; c < count; c++)
        colours[c] = colour_number(scene, names[c]);
    for (size_t i = 0; i < scene->rows; i++)
        classes[i] = (size_t)classes[i] < count ? colours[classes[i]] : -1;
}

fb_status fb_scene_draw(const fb_classifying *state, const fb_cell *cell, fb_selection train,
                        fb_scale scale, const fb_part *dataset, const fb_part *scene, fb_text *png,
                        fb_error *error)
{
    const size_t height = ((const header *)scene[HEADER].bytes)->height;
    fb_arena arena = {0};
    fb_dataset pixels = fb_parts_dataset(scene + PIXELS);
    pixels.class_names = fb_parts_class_names(scene + PIXELS, &arena);
    fb_classifying whole = {0};
    fb_status status = fb_classify_gather(&whole, train, (fb_selection){&pixels, NULL, pixels.rows},
                                          scale, cell, error);
    if (status == FB_OK)
        status = classify_pixels(state, cell, &whole, error);
    if (status == FB_OK) {
        recolour(whole.predicted, dataset, &pixels, &arena);
        recolour(whole.test.labels, scene + PIXELS, &pixels, &arena);
        const fb_class_map map = {height, pixels.rows / height, whole.predicted, whole.test.labels};
        status = arena.failed ? FB_OUT_OF_MEMORY(error) : fb_class_map_draw(&map, png, error);
    }
    fb_classify_release(&whole);
    fb_arena_free(&arena);
    return status;
}
