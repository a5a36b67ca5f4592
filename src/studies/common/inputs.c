#include "studies/common/inputs.h"

#include "core/parse/csv.h"
#include "data/io/checksum.h"
#include "studies/common/metrics.h"

#include <stdio.h>
#include <string.h>

enum { SHAPE, VALUES, LABELS, MARKS, CLASS_NAMES };

typedef struct {
    uint64_t rows, features, classes;
} dataset_shape;

fb_status fb_source_options(const fb_source *source, fb_data_options *options, fb_error *error)
{
    *options = fb_data_options_default();
    FB_TRY(fb_section_check_keys(&source->section, fb_data_settings, source->shared_keys, error));
    for (size_t i = 0; i < source->section.count; i++) {
        const fb_setting *setting = &source->section.settings[i];
        if (fb_data_set(options, setting->key, setting->value, error) != FB_OK)
            return fb_setting_refuse(setting, error);
    }
    return fb_source_fit_metrics(source, options, error);
}

fb_status fb_source_resolve(const fb_source *source, fb_data_options *options, fb_error *error)
{
    const fb_status status = fb_data_resolve(options, source->section.name, source->folder, error);
    if (status != FB_OK) {
        const fb_setting *path = fb_section_find(&source->section, "path");
        fb_error_prefix(error, "%s", path ? path->origin : source->section.origin);
    }
    return status;
}

fb_status fb_source_locate(const fb_source *source, fb_error *error)
{
    fb_data_options options;
    FB_TRY(fb_source_options(source, &options, error));
    return fb_source_resolve(source, &options, error);
}

bool fb_source_default_metric(const fb_source *source, fb_setting *setting)
{
    const fb_setting *given = fb_section_find(&source->experiment, "metric");
    fb_data_options options;
    fb_error ignored; /* it comes up again when the data is loaded */
    *setting = given ? *given : (fb_setting){"metric", NULL, source->section.origin};
    if (!given && fb_source_options(source, &options, &ignored) == FB_OK &&
        fb_source_resolve(source, &options, &ignored) == FB_OK)
        setting->value = fb_data_default_metric(&options);
    return setting->value && strcmp(setting->value, FB_EUCLIDEAN->name) != 0;
}

static void note_reading(fb_shared_input *shared, const fb_dataset *dataset, const char *role)
{
    char text[FB_WARNING_SIZE], name[32];
    fb_dataset_summary(dataset, text);
    snprintf(name, sizeof name, "%sread", role);
    fb_shared_input_note(shared, name, "%s", text);
    for (size_t i = 0; fb_notes_warning(dataset->notes, i, text); i++) {
        snprintf(name, sizeof name, "warning_%s%zu", role, i + 1);
        fb_shared_input_note(shared, name, "%s%s", *role ? "in the test file, " : "", text);
    }
}

void fb_shared_input_note_dataset(fb_shared_input *shared, const fb_data_options *options,
                                  const fb_dataset *dataset, const fb_dataset *test)
{
    char checksum[FB_CHECKSUM_SIZE];
    fb_dataset_checksum(dataset, checksum);
    fb_shared_input_note(shared, "sha256", "%s", checksum);
    fb_shared_input_note(shared, "rows", "%zu", dataset->rows);
    fb_shared_input_note(shared, "features", "%zu", dataset->features);
    fb_shared_input_note(shared, "classes", "%zu", dataset->classes);
    /* Result folders get published, and a path would give away the user's folders. */
    const char *slash = strrchr(options->path, '/');
    if (*options->path)
        fb_shared_input_note(shared, "file", "%s", slash ? slash + 1 : options->path);
    note_reading(shared, dataset, "");
    if (test->rows > 0)
        note_reading(shared, test, "test_");
}

typedef fb_status part_adder(fb_shared_input *shared, const void *bytes, size_t size,
                             fb_error *error);

static fb_status put_dataset(part_adder *add, fb_shared_input *shared, const fb_dataset *dataset,
                             fb_error *error)
{
    const dataset_shape shape = {dataset->rows, dataset->features, dataset->classes};
    const size_t values = dataset->rows * dataset->features;
    const size_t labels = dataset->labels ? dataset->rows : 0;
    FB_TRY(add(shared, &shape, sizeof shape, error));
    FB_TRY(add(shared, dataset->values, values * sizeof(float), error));
    FB_TRY(add(shared, dataset->labels, labels * sizeof(int32_t), error));
    FB_TRY(fb_shared_input_attach(shared, dataset->marks, dataset->marks ? values : 0, error));
    fb_text names = {0};
    for (size_t i = 0; i < dataset->classes; i++)
        fb_text_append(&names, dataset->class_names[i], strlen(dataset->class_names[i]) + 1);
    const fb_status status =
        names.failed ? FB_OUT_OF_MEMORY(error) : add(shared, names.data, names.length, error);
    fb_text_free(&names);
    return status;
}

fb_status fb_shared_input_add_dataset(fb_shared_input *shared, const fb_dataset *dataset,
                                      fb_error *error)
{
    return put_dataset(fb_shared_input_add, shared, dataset, error);
}

fb_status fb_shared_input_attach_dataset(fb_shared_input *shared, const fb_dataset *dataset,
                                         fb_error *error)
{
    return put_dataset(fb_shared_input_attach, shared, dataset, error);
}

fb_dataset fb_parts_dataset(const fb_part *parts)
{
    const dataset_shape *shape = parts[SHAPE].bytes;
    return (fb_dataset){.rows = shape->rows,
                        .features = shape->features,
                        .classes = shape->classes,
                        .values = (float *)parts[VALUES].bytes,
                        .labels = (int32_t *)parts[LABELS].bytes,
                        .marks = (uint8_t *)parts[MARKS].bytes};
}

char **fb_parts_class_names(const fb_part *parts, fb_arena *arena)
{
    const size_t classes = fb_parts_dataset(parts).classes;
    char **names = fb_arena_alloc(arena, classes, sizeof *names);
    char *name = (char *)parts[CLASS_NAMES].bytes;
    for (size_t i = 0; names && i < classes; i++) {
        names[i] = name;
        name += strlen(name) + 1;
    }
    return names;
}

char **fb_parts_class_fields(const fb_part *parts, fb_arena *arena)
{
    char **names = fb_parts_class_names(parts, arena);
    fb_text field = {0};
    for (size_t c = 0; names && c < fb_parts_dataset(parts).classes; c++) {
        fb_text_clear(&field);
        fb_csv_field(&field, names[c]);
        for (size_t i = 0; i < field.length; i++) {
            if ((unsigned char)field.data[i] < ' ')
                field.data[i] = ' ';
        }
        names[c] = fb_arena_string(arena, fb_text_string(&field));
    }
    arena->failed |= field.failed;
    fb_text_free(&field);
    return names;
}
