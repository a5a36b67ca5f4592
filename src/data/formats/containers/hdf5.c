/* HDF5 files, among them those of ann-benchmarks, where the matrix "train" holds the base rows and
 * "test" the queries. */
#include "data/formats/containers/optional_library.h"

#include "core/memory.h"
#include "data/formats/containers/choose.h"
#include "data/formats/containers/read.h"

#include <ctype.h>
#include <hdf5.h>
#include <stdio.h>
#include <stdlib.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(H5open) X(H5free_memory) X(H5Eset_auto2) X(H5Fopen) X(H5Fclose) \
    X(H5Lget_name_by_idx) X(H5Oopen) X(H5Oclose) X(H5Iget_type) \
    X(H5Dopen2) X(H5Dclose) X(H5Dread) X(H5Dget_space) X(H5Dget_type) X(H5Dget_storage_size) \
    X(H5Dget_create_plist) X(H5Pget_nfilters) X(H5Pget_filter2) X(H5Pclose) X(H5Zfilter_avail) \
    X(H5Sget_simple_extent_ndims) X(H5Sget_simple_extent_dims) X(H5Sget_simple_extent_npoints) \
    X(H5Screate_simple) X(H5Sselect_hyperslab) X(H5Sclose) \
    X(H5Aopen) X(H5Aclose) X(H5Aget_type) X(H5Aget_space) X(H5Aread) \
    X(H5Tis_variable_str) X(H5Tget_class) X(H5Tget_size) X(H5Tclose) \
    X(H5T_NATIVE_FLOAT_g) X(H5T_NATIVE_DOUBLE_g)
/* clang-format on */

FB_DYNAMIC_LIBRARY(hdf5, FUNCTIONS);

enum { READ_ONLY = 0 }; /* H5F_ACC_RDONLY, whose macro calls into the library */
enum { MOST_GROUPS = 256, MOST_LINKS = 4096 };

/* "" if the attribute is absent, or no short string. */
static void read_attribute(hid_t object, const char *name, char text[FB_DATA_WORD_SIZE])
{
    memset(text, 0, FB_DATA_WORD_SIZE);
    const hid_t attribute = hdf5.H5Aopen(object, name, H5P_DEFAULT);
    if (attribute < 0)
        return;
    const hid_t type = hdf5.H5Aget_type(attribute), space = hdf5.H5Aget_space(attribute);
    char *variable = NULL;
    if (hdf5.H5Tget_class(type) == H5T_STRING && hdf5.H5Sget_simple_extent_npoints(space) == 1) {
        if (hdf5.H5Tis_variable_str(type) > 0)
            hdf5.H5Aread(attribute, type, &variable);
        else if (hdf5.H5Tget_size(type) < FB_DATA_WORD_SIZE)
            hdf5.H5Aread(attribute, type, text);
    }
    if (variable)
        snprintf(text, FB_DATA_WORD_SIZE, "%s", variable);
    hdf5.H5free_memory(variable);
    hdf5.H5Sclose(space);
    hdf5.H5Tclose(type);
    hdf5.H5Aclose(attribute);
}

static void note_distance(fb_raw_table *raw, hid_t file)
{
    char name[FB_DATA_WORD_SIZE];
    read_attribute(file, "distance", name);
    for (size_t i = 0; i + 1 < sizeof raw->distance &&
                       (isalnum((unsigned char)name[i]) || name[i] == '-' || name[i] == '_');
         i++)
        raw->distance[i] = (char)tolower((unsigned char)name[i]);
    if (*raw->distance && strcmp(raw->distance, "euclidean") != 0)
        fb_raw_table_note(raw, "note", "the set is meant for the %s distance", raw->distance);
}

/* MATLAB stores by columns, and so gives the dimensions in reverse. */
static bool describe(hid_t dataset, bool matlab, fb_array *array)
{
    hsize_t extents[H5S_MAX_RANK];
    const hid_t space = hdf5.H5Dget_space(dataset), type = hdf5.H5Dget_type(dataset);
    const int rank = hdf5.H5Sget_simple_extent_dims(space, extents, NULL);
    const H5T_class_t class = hdf5.H5Tget_class(type);
    hdf5.H5Sclose(space);
    hdf5.H5Tclose(type);
    if (rank < 1 || (matlab && rank > 3))
        return false;
    char matlab_class[FB_DATA_WORD_SIZE];
    read_attribute(dataset, "MATLAB_class", matlab_class);
    const bool words = class == H5T_STRING || strcmp(matlab_class, "char") == 0 ||
                       strcmp(matlab_class, "cell") == 0;
    *array = (fb_array){.kind = words ? FB_ARRAY_WORDS : FB_ARRAY_DENSE,
                        .height = extents[matlab ? rank - 1 : 0],
                        .width = 1,
                        .by_columns = matlab};
    if (matlab && rank > 1)
        array->width = extents[rank - 2];
    array->bands = matlab && rank == 3 ? extents[0] : 0;
    for (int i = 1; !matlab && i < rank; i++)
        array->width = fb_extent_product(array->width, extents[i]);
    return array->height > 0 && array->width > 0 &&
           (words || class == H5T_INTEGER || class == H5T_FLOAT || class == H5T_ENUM);
}

/* Adds a data set to the container, and a group to those still to be listed. */
static fb_status list_object(hid_t file, const char *path, bool matlab, fb_dictionary *groups,
                             fb_container *container, fb_error *error)
{
    const hid_t object = hdf5.H5Oopen(file, path, H5P_DEFAULT);
    if (object < 0)
        return FB_OK;
    fb_array array;
    const H5I_type_t type = hdf5.H5Iget_type(object);
    const bool listed = type == H5I_DATASET && describe(object, matlab, &array);
    hdf5.H5Oclose(object);
    if (type == H5I_GROUP && !matlab && groups->count < MOST_GROUPS &&
        fb_dictionary_add(groups, path, strlen(path)) < 0)
        return FB_OUT_OF_MEMORY(error);
    return listed && !fb_find_array(container, path)
               ? fb_container_add(container, path + (*path == '/'), array, error)
               : FB_OK;
}

/* `wanted` comes first, as the limits may cut the list short. */
static fb_status list_arrays(hid_t file, const char *wanted, bool matlab, fb_container *container,
                             fb_error *error)
{
    fb_dictionary groups = {0};
    fb_status status = fb_dictionary_add(&groups, "/", 1) < 0 ? FB_OUT_OF_MEMORY(error) : FB_OK;
    if (status == FB_OK && *wanted)
        status = list_object(file, wanted, matlab, &groups, container, error);
    for (size_t g = 0, links = 0; g < groups.count; g++) {
        char name[FB_DATA_WORD_SIZE], path[FB_DATA_WORD_SIZE];
        for (hsize_t i = 0;
             status == FB_OK && links++ < MOST_LINKS &&
             hdf5.H5Lget_name_by_idx(file, groups.words[g], H5_INDEX_NAME, H5_ITER_INC, i, name,
                                     sizeof name, H5P_DEFAULT) >= 0;
             i++) {
            if (snprintf(path, sizeof path, "%s/%s", g ? groups.words[g] : "", name) <
                (int)sizeof path)
                status = list_object(file, path, matlab, &groups, container, error);
        }
    }
    fb_dictionary_free(&groups);
    return status;
}

/* HDF5 would fill in zeros for the values that were never written. */
static fb_status check_storage(hid_t dataset, const char *name, size_t count, fb_error *error)
{
    enum { LZF = 32000 };
    const hid_t properties = hdf5.H5Dget_create_plist(dataset);
    const int filters = hdf5.H5Pget_nfilters(properties);
    char lacking[64] = "";
    for (int i = 0; i < filters && !*lacking; i++) {
        char own[32] = "";
        const H5Z_filter_t filter =
            hdf5.H5Pget_filter2(properties, (unsigned)i, NULL, NULL, NULL, sizeof own, own, NULL);
        if (hdf5.H5Zfilter_avail(filter) <= 0)
            snprintf(lacking, sizeof lacking, "%s (filter %d)", filter == LZF ? "LZF" : own,
                     filter);
    }
    hdf5.H5Pclose(properties);
    if (*lacking)
        return FB_FAIL(
            error, FB_INVALID,
            "'%s' is compressed with %s, which HDF5 reads only with a plugin; save it again "
            "with compression='gzip' or none",
            name, lacking);
    if (hdf5.H5Dget_storage_size(dataset) < (filters > 0 ? 1 : count))
        return FB_FAIL(error, FB_INVALID, "'%s' claims more values than the file holds", name);
    return FB_OK;
}

static void keep_exact(fb_raw_table *raw, hid_t dataset)
{
    hsize_t extents[H5S_MAX_RANK], start[H5S_MAX_RANK] = {0};
    if (raw->stored_by_columns || !fb_raw_table_wants_exact(raw, 0))
        return;
    const hid_t space = hdf5.H5Dget_space(dataset);
    const bool rows_first =
        hdf5.H5Sget_simple_extent_dims(space, extents, NULL) > 1 && extents[0] == raw->rows;
    extents[0] = fb_min_size(raw->rows, FB_EXACT_ROWS);
    const hsize_t count = extents[0] * raw->width;
    const hid_t memory = hdf5.H5Screate_simple(1, &count, NULL);
    double *values = fb_alloc(count, sizeof *values);
    if (values && rows_first &&
        hdf5.H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, extents, NULL) >= 0 &&
        hdf5.H5Dread(dataset, *hdf5.H5T_NATIVE_DOUBLE_g, memory, space, H5P_DEFAULT, values) >= 0)
        fb_keep_exact_elements(raw, raw->rows, (fb_element){'f', 8, false}, values, 0, count);
    free(values);
    hdf5.H5Sclose(memory);
    hdf5.H5Sclose(space);
}

static fb_status read_numbers(fb_raw_table *raw, hid_t dataset, const char *name, size_t rows,
                              size_t width, fb_error *error)
{
    FB_TRY(fb_raw_table_allocate(raw, rows, width, error));
    if (hdf5.H5Dread(dataset, *hdf5.H5T_NATIVE_FLOAT_g, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                     raw->values) < 0)
        return FB_FAIL(error, FB_INVALID, "'%s' is corrupt, or does not hold numbers", name);
    keep_exact(raw, dataset);
    return FB_OK;
}

static fb_status read_words(fb_raw_table *raw, hid_t dataset, size_t count, fb_error *error)
{
    const hid_t type = hdf5.H5Dget_type(dataset);
    if (hdf5.H5Tget_class(type) != H5T_STRING) {
        hdf5.H5Tclose(type);
        return FB_FAIL(error, FB_INVALID,
                       "the text of this version 7.3 file cannot be read; save it as version 7, or "
                       "the labels as numbers");
    }
    const bool pointers = hdf5.H5Tis_variable_str(type) > 0;
    const size_t size = pointers ? sizeof(char *) : hdf5.H5Tget_size(type);
    char *bytes = size <= FB_LONGEST_WORD && count * size <= raw->memory_limit
                      ? fb_alloc_zero(count, size)
                      : NULL;
    fb_decoder decoder;
    fb_status status = fb_decoder_open(&decoder, raw->options->encoding, fb_span_of(""), error);
    if (!bytes || hdf5.H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes) < 0)
        status = FB_FAIL(error, FB_INVALID, "the strings are corrupt, or too long for labels");
    for (size_t i = 0; bytes && i < count; i++) {
        char *own = pointers ? ((char **)(void *)bytes)[i] : NULL;
        const fb_span word = pointers ? fb_span_of(own ? own : "")
                                      : (fb_span){bytes + i * size, bytes + (i + 1) * size};
        if (status == FB_OK)
            status = fb_add_encoded_label(raw, &decoder, word, error);
        hdf5.H5free_memory(own);
    }
    free(bytes);
    fb_decoder_close(&decoder);
    hdf5.H5Tclose(type);
    return status;
}

static fb_status read_array(const fb_container *container, const fb_array *array, fb_raw_table *raw,
                            size_t rows, size_t width, fb_error *error)
{
    FB_TRY(fb_raw_table_check_size(raw, rows, width, error));
    const hid_t dataset = hdf5.H5Dopen2(*(const hid_t *)container->file, array->name, H5P_DEFAULT);
    fb_status status = check_storage(dataset, array->name, rows * width, error);
    if (status == FB_OK)
        status = array->kind == FB_ARRAY_WORDS
                     ? read_words(raw, dataset, rows, error)
                     : read_numbers(raw, dataset, array->name, rows, width, error);
    hdf5.H5Dclose(dataset);
    return status;
}

/* pandas keeps a table's columns in blocks, by their types. */
static bool is_pandas_store(const fb_container *container)
{
    for (size_t i = 0; i < container->count; i++) {
        const char *name = container->arrays[i].name;
        if (strstr(name, "/block0_values") || strstr(name, "/_i_table/"))
            return true;
    }
    return false;
}

fb_status fb_hdf5_available(fb_error *error)
{
    return fb_library_load(FB_HDF5_SONAME, symbols, FB_COUNT(symbols), &hdf5, error);
}

fb_status fb_read_hdf5(fb_raw_table *raw, const char *path, bool matlab, fb_error *error)
{
    FB_TRY(fb_hdf5_available(error));
    hdf5.H5open();
    hdf5.H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    const hid_t file = hdf5.H5Fopen(path, READ_ONLY, H5P_DEFAULT);
    if (file < 0)
        return FB_FAIL(error, FB_INVALID,
                       "the HDF5 file is truncated or corrupt; copy or fetch it again");
    fb_container container = {.label_last = matlab, .file = &file, .read = read_array};
    fb_status status = list_arrays(file, raw->options->variable, matlab, &container, error);
    if (status == FB_OK && !*raw->options->variable && is_pandas_store(&container))
        status = FB_FAIL(error, FB_INVALID,
                         "this is a store of pandas; save it as CSV, as by "
                         "pandas.read_hdf(FILE).to_csv(NEW, index=False)");
    if (status == FB_OK && !raw->only_distance)
        status = fb_read_container(raw, &container, error);
    note_distance(raw, file);
    hdf5.H5Fclose(file);
    free(container.arrays);
    return status;
}
