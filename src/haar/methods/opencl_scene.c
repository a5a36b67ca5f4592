#include "haar/methods/opencl_scene.h"

#include "haar/integral.h"

#include <stdio.h>
#include <string.h>

extern const char fb_haar_opencl_source[];

enum { TABLE_PITCH = 1024, ROW_GROUP = 32, COLUMN_GROUP = 64, RESULT_ARGUMENTS = 3 };

/* A tile has at most TILE_SIDE x TILE_SIDE windows. Its lists take the rest of local memory. */
enum { TILE_SIDE = 32, WIDEST_SPAN = 47, TILE_LIST_BYTES = 5 << 10, MOST_SHARERS = 64 };

typedef struct {
    cl_uint first_window, level_columns, columns, rows, step;
} tile;

_Static_assert(sizeof(fb_haar_weak) == 160, "as haar_weak");

static bool has_stumps(const fb_haar_scene *scene)
{
    return scene->job->plan.cascade->shape.kind == FB_HAAR_STUMPS;
}

/* Odd, so that a column's words are in different banks. */
static size_t tile_pitch(const fb_haar_scene *scene)
{
    return scene->tile_span ? (scene->tile_span + scene->job->plan.cascade->shape.width) | 1 : 0;
}

static size_t tile_bytes(const fb_haar_scene *scene)
{
    const size_t rows = scene->tile_span + scene->job->plan.cascade->shape.height;
    return fb_max_size(tile_pitch(scene) * rows, 1) * sizeof(cl_uint);
}

static void choose_tile_span(fb_haar_scene *scene)
{
    /* A CPU has more, but then runs the code that a GPU would. */
    const size_t room = fb_min_size(scene->cl.local_bytes, 48 << 10);
    scene->tile_span = WIDEST_SPAN;
    while (scene->tile_span > 0 && tile_bytes(scene) + TILE_LIST_BYTES > room)
        scene->tile_span /= 2;
    if (scene->tile_span < WIDEST_SPAN / 4)
        scene->tile_span = 0;
}

static void build(fb_haar_scene *scene)
{
    fb_cl *cl = &scene->cl;
    const fb_params *params = &scene->job->params;
    const bool tables_in_image = params->tables == FB_TABLES_IN_IMAGE;
    fb_cl_open(cl, (fb_cl_wish){params->device, has_stumps(scene), tables_in_image});
    choose_tile_span(scene);
    const struct {
        const char *name;
        size_t value;
    } constants[] = {
        {"LOOKUP", !has_stumps(scene)},
        {"TABLES_IN_IMAGE", tables_in_image},
        {"BINS", FB_HAAR_BINS},
        {"LOW_BITS", FB_HAAR_LOW_BITS},
        {"TABLE_PITCH", TABLE_PITCH},
        {"ROW_GROUP", ROW_GROUP},
        {"TILE_GROUP", FB_HAAR_TILE_GROUP},
        {"TILE_SIDE", TILE_SIDE},
        {"TILE_IN_LOCAL", scene->tile_span > 0},
        {"MOST_SHARERS", MOST_SHARERS},
    };
    char macros[32 * FB_COUNT(constants)] = "-w";
    for (size_t i = 0, end = strlen(macros); i < FB_COUNT(constants); i++)
        end += (size_t)snprintf(macros + end, sizeof macros - end, " -D%s=%zu", constants[i].name,
                                constants[i].value);
    fb_cl_build(cl, fb_haar_opencl_source, macros);
}

/* A level's rows are whole uint4. */
static size_t words_across(const fb_haar_level *level)
{
    return fb_divide_up(level->width + 1, 4) * 4;
}

/* Puts the levels on shelves as wide as the first. Each is (origin, width, height, first tap). */
static void shelve(fb_haar_scene *scene, cl_uint4 *levels)
{
    const fb_haar_plan *plan = &scene->job->plan;
    scene->pitch = words_across(plan->levels);
    size_t shelf = 0, x = scene->pitch;
    for (size_t i = 0; i < plan->level_count; i++) {
        const fb_haar_level *level = &plan->levels[i];
        if (x + words_across(level) > scene->pitch) {
            shelf = scene->frame_words;
            scene->frame_words += (level->height + 1) * scene->pitch;
            x = 0;
        }
        levels[i] = (cl_uint4){
            {(cl_uint)(shelf + x), level->width, level->height, (cl_uint)level->first_tap}};
        x += words_across(level);
        scene->rows += level->height;
    }
}

static void list_rows_and_windows(const fb_haar_scene *scene, const cl_uint4 *levels,
                                  cl_uint2 *rows, cl_uint2 *windows)
{
    const fb_haar_plan *plan = &scene->job->plan;
    const cl_uint pitch = (cl_uint)scene->pitch;
    for (size_t i = 0; i < plan->level_count; i++) {
        const fb_haar_level *level = &plan->levels[i];
        const cl_uint origin = levels[i].s[0];
        for (cl_uint y = 1; y <= level->height; y++)
            *rows++ = (cl_uint2){{(origin + y * pitch) / 4, (cl_uint)words_across(level) / 4}};
        for (cl_uint row = 0; row < level->rows; row++) {
            for (cl_uint column = 0; column < level->columns; column++)
                *windows++ = (cl_uint2){{origin + (row * pitch + column) * level->step, column}};
        }
    }
}

/* Counts the tiles, and lists them if there is room. */
static size_t list_tiles(const fb_haar_scene *scene, tile *tiles)
{
    const fb_haar_plan *plan = &scene->job->plan;
    const size_t span = scene->tile_span ? scene->tile_span : WIDEST_SPAN;
    size_t count = 0;
    cl_uint first = 0;
    for (const fb_haar_level *level = plan->levels; level < plan->levels + plan->level_count;
         level++) {
        const cl_uint side = (cl_uint)fb_min_size(fb_divide_up(span, level->step), TILE_SIDE);
        for (cl_uint row = 0; row < level->rows; row += side) {
            for (cl_uint column = 0; column < level->columns; column += side, count++) {
                if (tiles)
                    tiles[count] =
                        (tile){first + row * level->columns + column, level->columns,
                               (cl_uint)fb_min_size(side, level->columns - column),
                               (cl_uint)fb_min_size(side, level->rows - row), level->step};
            }
        }
        first += level->rows * level->columns;
    }
    return count;
}

static void send_geometry(fb_haar_scene *scene, fb_arena *arena)
{
    fb_cl *cl = &scene->cl;
    const fb_haar_plan *plan = &scene->job->plan;
    cl_uint4 *levels = fb_arena_alloc(arena, plan->level_count, sizeof *levels);
    if (!levels)
        return;
    shelve(scene, levels);
    scene->most_spots = plan->windows * scene->job->batch;
    if (fb_cl_fine(cl) && fb_max_size(scene->most_spots, scene->frame_words) > INT32_MAX)
        fb_error_set(&cl->status, FB_INVALID,
                     "a batch passes the limit of 2^31 windows or words; use fewer or smaller "
                     "frames at a time, or fewer scales");
    if (!fb_cl_fine(cl))
        return;
    cl_uint2 *rows = fb_arena_alloc(arena, scene->rows, sizeof *rows);
    cl_uint2 *windows = fb_arena_alloc(arena, plan->windows, sizeof *windows);
    tile *tiles = fb_arena_alloc(arena, list_tiles(scene, NULL), sizeof *tiles);
    if (!rows || !windows || !tiles)
        return;
    scene->tile_count = list_tiles(scene, tiles);
    scene->tiles = fb_cl_buffer(cl, scene->tile_count, sizeof *tiles, tiles);
    list_rows_and_windows(scene, levels, rows, windows);
    scene->levels = fb_cl_buffer(cl, plan->level_count, sizeof *levels, levels);
    scene->taps = fb_cl_buffer(cl, plan->tap_count, sizeof *plan->taps, plan->taps);
    scene->row_list = fb_cl_buffer(cl, scene->rows, sizeof *rows, rows);
    scene->windows = fb_cl_buffer(cl, plan->windows, sizeof *windows, windows);
}

static void send_cascade(fb_haar_scene *scene, fb_arena *arena)
{
    fb_cl *cl = &scene->cl;
    const fb_cascade *cascade = scene->job->plan.cascade;
    const fb_haar_shape *shape = &cascade->shape;
    const fb_haar_placed placed =
        fb_haar_place(cascade, (fb_haar_layout){1, .pitch = scene->pitch}, arena);
    const fb_haar_placed in_tile =
        scene->tile_span
            ? fb_haar_place(cascade, (fb_haar_layout){1, .pitch = tile_pitch(scene)}, arena)
            : placed;
    const size_t entries = shape->weaks * fb_haar_entries(shape->kind);
    const size_t table_rows = fb_divide_up(entries, TABLE_PITCH);
    int32_t *tables = fb_arena_zero(arena, table_rows, TABLE_PITCH * sizeof *tables);
    if (!placed.weaks || !in_tile.weaks || !tables)
        return;
    memcpy(tables, cascade->tables, entries * sizeof *tables);
    memcpy(&scene->inner, placed.inner.places, sizeof scene->inner);
    scene->inner_area = (cl_uint)placed.inner_area;
    scene->chains = fb_cl_buffer(cl, shape->chains, sizeof(fb_haar_chain), cascade->chains);
    scene->stages = fb_cl_buffer(cl, shape->stages, sizeof(fb_haar_stage), cascade->stages);
    scene->weaks = fb_cl_buffer(cl, shape->weaks, sizeof(fb_haar_weak), placed.weaks);
    scene->tile_weaks = fb_cl_buffer(cl, shape->weaks, sizeof(fb_haar_weak), in_tile.weaks);
    scene->tables = scene->job->params.tables == FB_TABLES_IN_IMAGE
                        ? fb_cl_image(cl, TABLE_PITCH, table_rows, tables)
                        : fb_cl_buffer(cl, entries, sizeof *tables, tables);
}

static void allocate(fb_haar_scene *scene)
{
    fb_cl *cl = &scene->cl;
    const fb_haar_plan *plan = &scene->job->plan;
    const size_t batch = scene->job->batch, words = batch * scene->frame_words;
    scene->pixels = fb_cl_buffer(cl, batch, plan->width * plan->height, NULL);
    scene->sums = fb_cl_buffer(cl, words, sizeof(cl_uint), NULL);
    scene->squares = fb_cl_buffer(cl, has_stumps(scene) ? words : 0, sizeof(cl_uint), NULL);
    scene->norms = fb_cl_buffer(cl, has_stumps(scene) ? scene->most_spots : 0, sizeof(float), NULL);
    scene->states = fb_cl_buffer(cl, scene->most_spots, plan->cascade->shape.chains, NULL);
    scene->accepted =
        fb_cl_buffer(cl, scene->most_spots, plan->cascade->shape.chains * sizeof(cl_uint), NULL);
    scene->counts = fb_cl_buffer(cl, FB_HAAR_MOST_CHAINS, sizeof(cl_uint), NULL);
}

static cl_kernel scene_kernel(fb_haar_scene *scene, const char *name)
{
    cl_kernel kernel = fb_cl_kernel(&scene->cl, name);
    FB_CL_SET(&scene->cl, kernel, 1, FB_CL_UINT(scene->job->plan.windows),
              FB_CL_UINT(scene->frame_words), FB_CL_UINT(scene->job->early_exit),
              FB_CL_MEMORY(scene->windows), FB_CL_MEMORY(scene->sums), FB_CL_MEMORY(scene->norms),
              FB_CL_MEMORY(scene->chains), FB_CL_MEMORY(scene->stages), FB_CL_MEMORY(scene->weaks),
              FB_CL_MEMORY(scene->tables), FB_CL_MEMORY(scene->states));
    return kernel;
}

static cl_kernel result_kernel(fb_haar_scene *scene, const char *name)
{
    cl_kernel kernel = scene_kernel(scene, name);
    FB_CL_SET(&scene->cl, kernel, FB_HAAR_SCENE_ARGUMENTS,
              FB_CL_UINT(fb_haar_plan_skips(&scene->job->plan)), FB_CL_MEMORY(scene->accepted),
              FB_CL_MEMORY(scene->counts));
    return kernel;
}

static void make_kernels(fb_haar_scene *scene)
{
    fb_cl *cl = &scene->cl;
    const fb_haar_plan *plan = &scene->job->plan;
    scene->add_down = fb_cl_kernel(cl, "add_down");
    FB_CL_SET(cl, scene->add_down, 0, FB_CL_MEMORY(scene->pixels), FB_CL_UINT(plan->width),
              FB_CL_UINT(plan->height), FB_CL_MEMORY(scene->levels), FB_CL_MEMORY(scene->taps),
              FB_CL_UINT(scene->pitch), FB_CL_UINT(scene->frame_words), FB_CL_MEMORY(scene->sums),
              FB_CL_MEMORY(scene->squares));
    scene->add_across = fb_cl_kernel(cl, "add_across");
    FB_CL_SET(cl, scene->add_across, 0, FB_CL_MEMORY(scene->row_list),
              FB_CL_UINT(scene->frame_words));
    scene->find_norms = scene_kernel(scene, "find_norms");
    FB_CL_SET(cl, scene->find_norms, FB_HAAR_SCENE_ARGUMENTS, FB_CL_MEMORY(scene->squares),
              {sizeof scene->inner, &scene->inner}, FB_CL_UINT(scene->inner_area));
    const fb_haar_shape *shape = &plan->cascade->shape;
    scene->collect = result_kernel(scene, "collect");
    scene->run_tiles = result_kernel(scene, "run_tiles");
    FB_CL_SET(cl, scene->run_tiles, FB_HAAR_SCENE_ARGUMENTS + RESULT_ARGUMENTS,
              FB_CL_MEMORY(scene->tiles), FB_CL_MEMORY(scene->tile_weaks), FB_CL_UINT(scene->pitch),
              FB_CL_UINT(shape->chains), FB_CL_UINT(shape->width), FB_CL_UINT(shape->height),
              FB_CL_UINT(tile_pitch(scene)), {tile_bytes(scene), NULL});
    scene->run_stages = scene_kernel(scene, "run_stages");
    scene->run_weak = scene_kernel(scene, "run_weak");
}

void fb_haar_scene_open(fb_haar_scene *scene, const fb_haar_job *job)
{
    scene->job = job;
    build(scene);
    fb_arena arena = {0};
    send_geometry(scene, &arena);
    send_cascade(scene, &arena);
    if (arena.failed)
        (void)FB_OUT_OF_MEMORY(&scene->cl.status);
    fb_arena_free(&arena);
    allocate(scene);
    make_kernels(scene);
}

void fb_haar_scene_load(fb_haar_scene *scene, fb_frames frames, cl_event *first, cl_event *last)
{
    fb_cl *cl = &scene->cl;
    const fb_haar_plan *plan = &scene->job->plan;
    const size_t spots = frames.count * plan->windows;
    fb_cl_check(cl,
                clEnqueueFillBuffer(cl->queue, scene->counts, &(cl_uint){0}, sizeof(cl_uint), 0,
                                    FB_HAAR_MOST_CHAINS * sizeof(cl_uint), 0, NULL, NULL),
                "clearing the counts");
    fb_cl_check(cl,
                clEnqueueWriteBuffer(cl->queue, scene->pixels, CL_FALSE, 0,
                                     frames.count * frames.width * frames.height, frames.pixels, 0,
                                     NULL, NULL),
                "sending the frames");
    fb_cl_launch(cl, scene->add_down,
                 (fb_cl_grid){COLUMN_GROUP, {scene->pitch, plan->level_count, frames.count}},
                 first);
    const cl_mem images[] = {scene->sums, scene->squares};
    for (size_t i = 0; i < (has_stumps(scene) ? 2 : 1); i++) {
        FB_CL_SET(cl, scene->add_across, 2, FB_CL_MEMORY(images[i]));
        fb_cl_launch(cl, scene->add_across,
                     (fb_cl_grid){ROW_GROUP, {FB_CL_ONE_GROUP, scene->rows, frames.count}}, last);
    }
    FB_CL_SET(cl, scene->find_norms, 0, FB_CL_UINT(spots));
    if (has_stumps(scene))
        fb_cl_launch(cl, scene->find_norms, (fb_cl_grid){FB_HAAR_GROUP, {spots}}, last);
}
