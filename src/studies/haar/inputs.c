#include "studies/haar/inputs.h"

#include "data/locate.h"
#include "haar/generate.h"
#include "studies/haar/keys.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { PATH, FOLDER, GENERATE, CASCADE, WIDTH, HEIGHT };

static const fb_option keys[] = {
    [PATH] = {"path", "image files", FB_PATH("FILE"), .flags = FB_OPTION_LIST},
    [FOLDER] = {"folder", "one more place to look for them", FB_PATH("DIR")},
    [GENERATE] = {"generate", "scene, in place of images", FB_TEXT("KIND")},
    [CASCADE] = {"cascade", "an XML file", FB_PATH("FILE"), .preset = FB_HAAR_GENERATED},
    [WIDTH] = {"width", "of the frames", FB_INTEGER(1, 8192)},
    [HEIGHT] = {"height", "of the frames", FB_INTEGER(1, 8192)},
    {0},
};

enum { HEADER, PIXELS, CHAINS, STAGES, WEAKS, TABLES };

typedef struct {
    fb_haar_search search;
    fb_haar_shape shape;
    uint64_t width, height, frames;
} header;

/* Free the arena of `paths`, even after a failure. */
typedef struct {
    const fb_source *source;
    size_t width, height, frames; /* the sides are 0 for those of the images */
    fb_haar_search search;
    double rejection;
    fb_list paths;
    char cascade[FB_DATA_PATH_SIZE];
} request;

static fb_status read_request(const fb_source *source, request *asked, fb_error *error)
{
    const fb_section *section = &source->section;
    double width, height;
    fb_haar_settings settings;
    FB_TRY(fb_section_check_keys(section, keys, source->shared_keys, error));
    FB_TRY(fb_key_number(&keys[WIDTH], section, &width, error));
    FB_TRY(fb_key_number(&keys[HEIGHT], section, &height, error));
    FB_TRY(fb_section_read(&source->experiment, fb_haar_keys, &settings, error));
    FB_TRY(fb_haar_search_read(&source->experiment, &asked->search, error));
    asked->source = source;
    asked->width = (size_t)width;
    asked->height = (size_t)height;
    asked->frames = settings.frames;
    asked->rejection = settings.rejection;
    if (fb_list_parse(&asked->paths, fb_key_text(&keys[PATH], section), error) != FB_OK)
        return fb_setting_refuse(fb_section_find(section, keys[PATH].name), error);
    const char *generate = fb_key_text(&keys[GENERATE], section);
    if (asked->paths.count ? *generate != '\0' : strcasecmp(generate, "scene") != 0)
        return FB_FAIL(error, FB_INVALID,
                       "%s: give either `path = IMAGE, ...` or `generate = scene`",
                       section->origin);
    if ((asked->width == 0) != (asked->height == 0) || (*generate && asked->width == 0))
        return FB_FAIL(error, FB_INVALID, "%s: give both a width and a height", section->origin);
    return FB_OK;
}

/* Replaces the names by the paths that were found. */
static fb_status find_files(request *asked, fb_error *error)
{
    const fb_source *source = asked->source;
    const fb_section *section = &source->section;
    const char *given = fb_key_text(&keys[FOLDER], section);
    char folder[2 * FB_DATA_PATH_SIZE], found[FB_DATA_PATH_SIZE];
    snprintf(folder, sizeof folder, "%s/%s", *given == '/' ? "" : source->folder, given);
    for (size_t i = 0; i < asked->paths.count; i++) {
        const char *name = asked->paths.items[i];
        if (!fb_find_in(folder, name, found) && !fb_locate(name, source->folder, found))
            return FB_FAIL(error, FB_INVALID,
                           "%s: cannot find the image %s%s%s, beside the config, in "
                           "$FORESTBENCH_DATA or in the cache",
                           fb_section_find(section, keys[PATH].name)->origin, name,
                           *given ? " in " : "", given);
        if (!(asked->paths.items[i] = fb_arena_string(&asked->paths.arena, found)))
            return FB_OUT_OF_MEMORY(error);
    }
    if (fb_haar_cascade_locate(fb_key_text(&keys[CASCADE], section), source->folder, asked->cascade,
                               error) != FB_OK)
        return fb_setting_refuse(fb_section_find(section, keys[CASCADE].name), error);
    return FB_OK;
}

typedef struct {
    fb_image image, grey;
    uint8_t *pixels;
    fb_cascade cascade;
} loading;

static fb_status allocate_frames(const request *asked, loading *work, fb_error *error)
{
    const fb_data_options defaults = fb_data_options_default();
    const size_t bytes = asked->frames * asked->width * asked->height;
    if (bytes > fb_data_memory_limit(&defaults) / 2 || !(work->pixels = fb_alloc(bytes, 1)))
        return FB_FAIL(error, FB_INVALID, "%s: %zu frames take %zu MiB, which memory cannot hold",
                       asked->source->section.origin, asked->frames, bytes >> 20);
    return FB_OK;
}

/* The images take turns. With no size given, they are the frames themselves. */
static fb_status frames_from_images(request *asked, loading *work, fb_error *error)
{
    const bool pans = asked->width > 0;
    for (size_t i = 0; i < fb_min_size(asked->paths.count, asked->frames); i++) {
        const fb_image *grey = &work->grey;
        fb_image_free(&work->image);
        fb_image_free(&work->grey);
        FB_TRY(fb_image_read(asked->paths.items[i], &work->image, error));
        FB_TRY(fb_image_convert(&work->image, 1, &work->grey, error));
        if (i == 0 && !pans) {
            asked->width = grey->width;
            asked->height = grey->height;
        }
        if (i == 0)
            FB_TRY(allocate_frames(asked, work, error));
        if (!pans && (grey->width != asked->width || grey->height != asked->height))
            return FB_FAIL(error, FB_INVALID,
                           "%s is %zu x %zu, unlike the images before it; set width and height",
                           asked->paths.items[i], grey->width, grey->height);
        const size_t size = asked->width * asked->height;
        for (size_t frame = i; frame < asked->frames; frame += asked->paths.count) {
            if (pans)
                FB_TRY(fb_draw_pan(grey, asked->source->seed, frame, asked->width, asked->height,
                                   work->pixels + frame * size, error));
            else
                memcpy(work->pixels + frame * size, grey->pixels, size);
        }
    }
    return FB_OK;
}

static fb_status make_frames(request *asked, loading *work, fb_error *error)
{
    if (asked->paths.count > 0)
        return frames_from_images(asked, work, error);
    FB_TRY(allocate_frames(asked, work, error));
    for (size_t frame = 0; frame < asked->frames; frame++)
        fb_draw_scene(asked->source->seed, frame, asked->width, asked->height,
                      work->pixels + frame * asked->width * asked->height);
    return FB_OK;
}

static void note_facts(const request *asked, const fb_cascade *cascade, fb_shared_input *shared)
{
    const fb_haar_shape *shape = &cascade->shape;
    fb_shared_input_note(shared, "frames", "%zu of %zu x %zu, %s", asked->frames, asked->width,
                         asked->height, asked->paths.count ? "from images" : "generated");
    if (shape->kind == FB_HAAR_LOOKUP) {
        fb_shared_input_note(
            shared, "caveat",
            "The cascades are generated (%u, of %u stages); each stage rejects about %g%% of its "
            "windows.",
            shape->chains, cascade->chains->stages, asked->rejection);
        return;
    }
    const char *slash = strrchr(asked->cascade, '/');
    fb_shared_input_note(shared, "cascade", "%s, %u of its %u stages",
                         slash ? slash + 1 : asked->cascade, cascade->chains->stages,
                         shape->stages);
}

static fb_status load(request *asked, loading *work, fb_shared_input *shared, fb_error *error)
{
    const fb_source *source = asked->source;
    FB_TRY(make_frames(asked, work, error));
    const fb_frames frames = {work->pixels, asked->width, asked->height, asked->frames};
    const fb_cascade *cascade = &work->cascade;
    FB_TRY(fb_haar_cascade_load(asked->cascade, &source->experiment, source->seed, frames,
                                &work->cascade, error));
    const fb_haar_shape shape = cascade->shape;
    if (shape.width > frames.width || shape.height > frames.height)
        return FB_FAIL(error, FB_INVALID,
                       "%s: the cascade's %u x %u window does not fit into frames of %zu x %zu",
                       source->section.origin, shape.width, shape.height, frames.width,
                       frames.height);
    note_facts(asked, cascade, shared);
    const header head = {asked->search, shape, frames.width, frames.height, frames.count};
    const fb_part parts[] = {
        [HEADER] = {&head, sizeof head},
        [PIXELS] = {frames.pixels, frames.count * frames.width * frames.height},
        [CHAINS] = {cascade->chains, shape.chains * sizeof(fb_haar_chain)},
        [STAGES] = {cascade->stages, shape.stages * sizeof(fb_haar_stage)},
        [WEAKS] = {cascade->weaks, shape.weaks * sizeof(fb_haar_weak)},
        [TABLES] = {cascade->tables, shape.weaks * fb_haar_entries(shape.kind) * sizeof(int32_t)},
    };
    for (size_t i = 0; i < FB_COUNT(parts); i++)
        FB_TRY(fb_shared_input_add(shared, parts[i].bytes, parts[i].size, error));
    return FB_OK;
}

/* Goes as far as `finds` and `shared` ask. */
static fb_status take_in(const fb_source *source, bool finds, fb_shared_input *shared,
                         fb_error *error)
{
    request asked = {0};
    loading work = {0};
    fb_status status = read_request(source, &asked, error);
    if (status == FB_OK && finds)
        status = find_files(&asked, error);
    if (status == FB_OK && shared)
        status = load(&asked, &work, shared, error);
    fb_arena_free(&asked.paths.arena);
    fb_image_free(&work.image);
    fb_image_free(&work.grey);
    free(work.pixels);
    fb_cascade_free(&work.cascade);
    return status;
}

fb_status fb_haar_inputs_check(const fb_source *source, fb_error *error)
{
    return take_in(source, false, NULL, error);
}

fb_status fb_haar_inputs_locate(const fb_source *source, fb_error *error)
{
    return take_in(source, true, NULL, error);
}

fb_status fb_haar_inputs_load(const fb_source *source, fb_shared_input *shared, fb_error *error)
{
    return take_in(source, true, shared, error);
}

fb_haar_inputs fb_haar_inputs_view(const fb_part *parts)
{
    const header *head = parts[HEADER].bytes;
    return (fb_haar_inputs){
        .frames = {parts[PIXELS].bytes, head->width, head->height, head->frames},
        .cascade = {head->shape, (fb_haar_chain *)parts[CHAINS].bytes,
                    (fb_haar_stage *)parts[STAGES].bytes, (fb_haar_weak *)parts[WEAKS].bytes,
                    (int32_t *)parts[TABLES].bytes},
        .search = head->search};
}
