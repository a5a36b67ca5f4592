/* MATLAB files, through matio. A cube of height x width x bands gives one row for each pixel, going
 * down the scene's columns as MATLAB's reshape does. A matrix is read as a table. */
#include "data/formats/binary/matlab_check.h"
#include "data/formats/binary/optional_library.h"

#include "core/memory.h"
#include "data/locate.h"

#include <matio.h>
#include <stdio.h>

#define FUNCTIONS(X)                                                                               \
    X(Mat_LogInitFunc) X(Mat_Open) X(Mat_Close) X(Mat_VarReadNextInfo) X(Mat_VarRead) X(Mat_VarFree)

FB_DYNAMIC_LIBRARY(matio, FUNCTIONS);

/* matio reports some faults only to its log, and then returns wrong data. */
static char logged_fault[256];

static void log_fault(int level, char *message)
{
    if (level & (MATIO_LOG_LEVEL_ERROR | MATIO_LOG_LEVEL_CRITICAL | MATIO_LOG_LEVEL_WARNING))
        snprintf(logged_fault, sizeof logged_fault, "%s", message);
}

static fb_status refuse_corrupt(fb_error *error)
{
    return FB_FAIL(error, FB_INVALID, "the MATLAB file is truncated or corrupt (%s)",
                   *logged_fault ? logged_fault : "matio cannot read it");
}

static bool find_element(const matvar_t *variable, fb_element *element)
{
    static const fb_element elements[] = {
        [MAT_C_DOUBLE] = {'f', 8, false}, [MAT_C_SINGLE] = {'f', 4, false},
        [MAT_C_INT8] = {'i', 1, false},   [MAT_C_UINT8] = {'u', 1, false},
        [MAT_C_INT16] = {'i', 2, false},  [MAT_C_UINT16] = {'u', 2, false},
        [MAT_C_INT32] = {'i', 4, false},  [MAT_C_UINT32] = {'u', 4, false},
        [MAT_C_INT64] = {'i', 8, false},  [MAT_C_UINT64] = {'u', 8, false}};
    if ((size_t)variable->class_type >= FB_COUNT(elements) || variable->isComplex ||
        !variable->name || !variable->dims || variable->rank < 2 || variable->rank > 3)
        return false;
    *element = elements[variable->class_type];
    return element->size > 0;
}

typedef struct {
    char name[FB_DATA_WORD_SIZE];
    size_t rows, width, image_height;
    bool cube;
} array_shape;

static array_shape shape_of(const fb_raw_table *raw, const matvar_t *variable)
{
    const size_t *dims = variable->dims;
    array_shape shape = {.rows = dims[0], .width = dims[1], .cube = variable->rank == 3};
    snprintf(shape.name, sizeof shape.name, "%s", variable->name);
    if (shape.cube || raw->labels_wanted) {
        shape.rows = fb_min_size(dims[0], UINT32_MAX) * fb_min_size(dims[1], UINT32_MAX);
        shape.width = shape.cube ? dims[2] : 1;
        shape.image_height = dims[0] > 1 && dims[1] > 1 ? dims[0] : 0;
    }
    return shape;
}

static bool is_wanted(const fb_raw_table *raw, const array_shape *shape)
{
    if (raw->labels_wanted)
        return shape->rows == raw->labels_wanted && shape->width == 1;
    if (*raw->options->variable)
        return strcmp(shape->name, raw->options->variable) == 0;
    return shape->rows * shape->width > 1;
}

static fb_status choose_array(const fb_raw_table *raw, mat_t *file, array_shape *chosen,
                              fb_error *error)
{
    char names[512] = "";
    size_t matches = 0;
    for (matvar_t *variable; (variable = matio.Mat_VarReadNextInfo(file));) {
        fb_element element;
        if (find_element(variable, &element)) {
            const array_shape shape = shape_of(raw, variable);
            const size_t used = strlen(names);
            snprintf(names + used, sizeof names - used, "%s%.64s (%zu x %zu)", used ? ", " : "",
                     shape.name, shape.rows, shape.width);
            if (is_wanted(raw, &shape) && matches++ == 0)
                *chosen = shape;
        }
        matio.Mat_VarFree(variable);
    }
    if (*logged_fault)
        return refuse_corrupt(error);
    if (matches == 1)
        return FB_OK;
    if (!*names)
        return FB_FAIL(error, FB_INVALID, "the file has no full, real array of 2 or 3 dimensions");
    if (raw->labels_wanted)
        return FB_FAIL(error, FB_INVALID, "expected one array of %zu labels, but it holds %s",
                       raw->labels_wanted, names);
    return FB_FAIL(error, FB_INVALID, "set variable to one of the arrays that it holds: %s", names);
}

static fb_status read_array(fb_raw_table *raw, mat_t *file, const array_shape *shape,
                            fb_error *error)
{
    FB_TRY(fb_allocate_rows(raw, shape->rows, shape->width, error));
    const size_t count = shape->rows * shape->width;
    matvar_t *variable = matio.Mat_VarRead(file, shape->name);
    fb_element element;
    const bool intact = variable && !*logged_fault && find_element(variable, &element) &&
                        variable->data && variable->nbytes == count * element.size;
    if (intact)
        fb_convert_elements(element, variable->data, count, raw->values);
    matio.Mat_VarFree(variable);
    return intact ? fb_transpose_stored_columns(raw, error) : refuse_corrupt(error);
}

/* Scene.mat and Scene_corrected.mat go with Scene_gt.mat. */
static void find_ground_truth(fb_raw_table *raw)
{
    const char *slash = strrchr(raw->path, '/'), *name = slash ? slash : raw->path;
    const char *end = strstr(name, "_corrected.mat");
    end = end ? end : strstr(name, ".mat");
    char path[FB_DATA_PATH_SIZE];
    if (end && snprintf(path, sizeof path, "%.*s_gt.mat", (int)(end - raw->path), raw->path) <
                   FB_DATA_PATH_SIZE)
        fb_find_any_compression(path, raw->labels_beside);
}

fb_status fb_matlab_available(fb_error *error)
{
    return fb_library_load(FB_MATIO_SONAME, symbols, FB_COUNT(symbols), &matio, error);
}

fb_status fb_read_matlab(fb_raw_table *raw, const char *path, fb_error *error)
{
    FB_TRY(fb_matlab_check(path, raw->memory_limit, error));
    FB_TRY(fb_matlab_available(error));
    logged_fault[0] = '\0';
    matio.Mat_LogInitFunc("forestbench", log_fault);
    mat_t *file = matio.Mat_Open(path, MAT_ACC_RDONLY);
    if (!file)
        return refuse_corrupt(error);
    array_shape shape = {0};
    fb_status status = choose_array(raw, file, &shape, error);
    if (status == FB_OK)
        status = read_array(raw, file, &shape, error);
    matio.Mat_Close(file);
    FB_TRY(status);

    fb_raw_table_note(raw, "variable", "%s", shape.name);
    raw->image_height = shape.image_height;
    if (!shape.cube)
        return fb_assign_matrix_roles(raw, error);
    find_ground_truth(raw);
    return fb_assign_feature_roles(raw, false, error);
}
