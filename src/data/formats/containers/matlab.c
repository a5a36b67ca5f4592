/* MATLAB files, through matio. A cube of height x width x bands gives one row for each pixel, going
 * down the scene's columns as MATLAB's reshape does. */
#include "data/formats/containers/matlab_check.h"
#include "data/formats/containers/optional_library.h"

#include "core/memory.h"
#include "data/formats/containers/read.h"

#include <matio.h>
#include <stdio.h>
#include <stdlib.h>

#define FUNCTIONS(X)                                                                               \
    X(Mat_LogInitFunc)                                                                             \
    X(Mat_Open) X(Mat_Close) X(Mat_VarReadNextInfo) X(Mat_VarRead) X(Mat_VarFree) X(Mat_GetVersion)

FB_DYNAMIC_LIBRARY(matio, FUNCTIONS);

/* matio reports some faults only to its log, and then returns wrong data. */
static char logged_fault[256];

static void log_fault(int level, const char *message)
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
    if ((size_t)variable->class_type >= FB_COUNT(elements))
        return false;
    *element = elements[variable->class_type];
    return element->size > 0;
}

static bool describe(const matvar_t *variable, fb_array *array)
{
    fb_element element;
    const size_t *dims = variable->dims;
    if (!variable->name || !dims || variable->isComplex || variable->rank < 2 || variable->rank > 3)
        return false;
    *array = (fb_array){.height = dims[0],
                        .width = dims[1],
                        .bands = variable->rank == 3 ? dims[2] : 0,
                        .by_columns = true};
    if (variable->class_type == MAT_C_CHAR)
        array->width = 1; /* a word in each row */
    if (variable->class_type == MAT_C_CHAR || variable->class_type == MAT_C_CELL)
        array->kind = FB_ARRAY_WORDS;
    else if (variable->class_type == MAT_C_SPARSE)
        array->kind = FB_ARRAY_SPARSE;
    else if (!find_element(variable, &element))
        return false;
    return dims[0] > 0 && dims[1] > 0 &&
           (variable->rank == 2 || (dims[2] > 0 && array->kind == FB_ARRAY_DENSE));
}

/* `classless` is set if matio finds no class in some array. */
static fb_status list_arrays(mat_t *file, fb_container *container, bool *classless, fb_error *error)
{
    for (matvar_t *variable; (variable = matio.Mat_VarReadNextInfo(file));) {
        fb_array array;
        *classless |= variable->class_type == MAT_C_EMPTY;
        const fb_status status = describe(variable, &array)
                                     ? fb_container_add(container, variable->name, array, error)
                                     : FB_OK;
        matio.Mat_VarFree(variable);
        FB_TRY(status);
    }
    return *logged_fault ? refuse_corrupt(error) : FB_OK;
}

static bool take_dense(fb_raw_table *raw, const matvar_t *variable)
{
    const size_t count = raw->rows * raw->width;
    fb_element element;
    if (!find_element(variable, &element) || variable->nbytes != count * element.size)
        return false;
    fb_convert_elements(element, variable->data, count, raw->values);
    fb_keep_exact_elements(raw, raw->rows, element, variable->data, 0, count);
    return true;
}

/* `jc` has the start of each column among the values, and `ir` the row of each value. */
static bool take_sparse(fb_raw_table *raw, const matvar_t *variable, const fb_array *array)
{
    static const fb_element elements[] = {
        [MAT_T_INT8] = {'i', 1, false},   [MAT_T_UINT8] = {'u', 1, false},
        [MAT_T_INT16] = {'i', 2, false},  [MAT_T_UINT16] = {'u', 2, false},
        [MAT_T_INT32] = {'i', 4, false},  [MAT_T_UINT32] = {'u', 4, false},
        [MAT_T_SINGLE] = {'f', 4, false}, [MAT_T_DOUBLE] = {'f', 8, false},
        [MAT_T_INT64] = {'i', 8, false},  [MAT_T_UINT64] = {'u', 8, false}};
    const mat_sparse_t *sparse = variable->data;
    if (variable->class_type != MAT_C_SPARSE || (size_t)variable->data_type >= FB_COUNT(elements) ||
        !elements[variable->data_type].size || !sparse->jc || sparse->njc != array->width + 1)
        return false;
    const fb_element element = elements[variable->data_type];
    const size_t held = sparse->ir && sparse->data ? fb_min_size(sparse->nir, sparse->ndata) : 0;
    memset(raw->values, 0, raw->rows * raw->width * sizeof(float));
    for (size_t j = 0; j < array->width; j++) {
        if (sparse->jc[j] > sparse->jc[j + 1])
            return false;
        for (size_t k = sparse->jc[j]; k < (size_t)sparse->jc[j + 1]; k++) {
            if (k >= held || (size_t)sparse->ir[k] >= array->height)
                return false;
            fb_convert_elements(element, (const char *)sparse->data + k * element.size, 1,
                                &raw->values[j * array->height + sparse->ir[k]]);
        }
    }
    return true;
}

/* A character matrix has a word in each row, and is stored by columns like any other. */
static fb_status add_words(fb_raw_table *raw, const matvar_t *chars, size_t rows, fb_error *error)
{
    const bool wide = chars->data_type == MAT_T_UINT16 || chars->data_type == MAT_T_UTF16;
    const char *bytes = chars->data ? chars->data : "";
    fb_decoder decoder;
    fb_text all = {0}, *words = calloc(rows, sizeof *words);
    fb_status status = fb_decoder_open(&decoder, wide ? "UTF-16LE" : "", fb_span_of(""), error);
    if (status == FB_OK)
        status =
            words ? fb_decode(&decoder, (fb_span){bytes, bytes + (chars->data ? chars->nbytes : 0)},
                              true, &all, error)
                  : FB_OUT_OF_MEMORY(error);
    for (size_t i = 0, row = rows - 1; status == FB_OK && i < all.length; i++) {
        row = (row + ((all.data[i] & 0xc0) != 0x80)) % rows;
        fb_text_append(&words[row], &all.data[i], 1);
    }
    for (size_t i = 0; words && i < rows; i++) {
        if (status == FB_OK)
            status = words[i].failed
                         ? FB_OUT_OF_MEMORY(error)
                         : fb_raw_table_add_label(
                               raw, fb_span_trim(fb_span_of(fb_text_string(&words[i]))), error);
        fb_text_free(&words[i]);
    }
    free(words);
    fb_text_free(&all);
    fb_decoder_close(&decoder);
    return status;
}

static fb_status take_words(fb_raw_table *raw, const matvar_t *variable, size_t count,
                            fb_error *error)
{
    if (variable->class_type == MAT_C_CHAR)
        return add_words(raw, variable, count, error);
    matvar_t *const *cells = variable->data;
    if (variable->class_type != MAT_C_CELL || variable->nbytes != count * sizeof(void *))
        return refuse_corrupt(error);
    for (size_t i = 0; i < count; i++) {
        if (!cells[i] || cells[i]->class_type != MAT_C_CHAR)
            return FB_FAIL(error, FB_INVALID,
                           "cell %zu is no text; save the labels as numbers, or with cellstr",
                           i + 1);
        FB_TRY(add_words(raw, cells[i], 1, error));
    }
    return FB_OK;
}

static fb_status read_array(const fb_container *container, const fb_array *array, fb_raw_table *raw,
                            size_t rows, size_t width, fb_error *error)
{
    if (array->kind != FB_ARRAY_WORDS)
        FB_TRY(fb_raw_table_allocate(raw, rows, width, error));
    matvar_t *variable = matio.Mat_VarRead((mat_t *)container->file, array->name);
    const bool present = variable && variable->data && !*logged_fault;
    fb_status status = FB_OK;
    if (present && array->kind == FB_ARRAY_WORDS)
        status = take_words(raw, variable, rows, error);
    else if (!present || !(array->kind == FB_ARRAY_SPARSE ? take_sparse(raw, variable, array)
                                                          : take_dense(raw, variable)))
        status = refuse_corrupt(error);
    matio.Mat_VarFree(variable);
    return status;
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
    matio.Mat_LogInitFunc("forestbench", (void *)log_fault); /* its type varies by version */
    mat_t *file = matio.Mat_Open(path, MAT_ACC_RDONLY);
    if (!file)
        return refuse_corrupt(error);
    fb_container container = {.label_last = true, .file = file, .read = read_array};
    bool classless = false;
    fb_status status = list_arrays(file, &container, &classless, error);
    /* matio misreads what Python's hdf5storage writes, but version 7.3 is an HDF5 file. */
    const bool foreign = matio.Mat_GetVersion(file) == MAT_FT_MAT73 &&
                         (status != FB_OK || container.count == 0 || classless);
    if (status == FB_OK && !foreign)
        status = fb_read_container(raw, &container, error);
    matio.Mat_Close(file);
    free(container.arrays);
    return foreign ? fb_read_hdf5(raw, path, true, error) : status;
}
