/* HDF5 files as ann-benchmarks lays them out: the matrix "train" holds the base rows, and "test"
 * the queries. */
#include "data/formats/binary/optional_library.h"

#include "core/memory.h"

#include <hdf5.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(H5open) X(H5free_memory) X(H5Eset_auto2) X(H5Fopen) X(H5Fclose) \
    X(H5Dopen2) X(H5Dclose) X(H5Dread) X(H5Dget_space) X(H5Dget_storage_size) \
    X(H5Dget_create_plist) X(H5Pget_nfilters) X(H5Pclose) \
    X(H5Sget_simple_extent_ndims) X(H5Sget_simple_extent_dims) X(H5Sclose) \
    X(H5Aopen) X(H5Aclose) X(H5Aget_type) X(H5Aget_storage_size) X(H5Aread) \
    X(H5Tis_variable_str) X(H5Tclose) X(H5T_NATIVE_FLOAT_g)
/* clang-format on */

FB_DYNAMIC_LIBRARY(hdf5, FUNCTIONS);

enum { READ_ONLY = 0 }; /* H5F_ACC_RDONLY, whose macro calls into the library */

/* The sets that are meant for another distance load all the same, with a note. */
static void note_distance(fb_raw_table *raw, hid_t file)
{
    enum { ONE_STRING = 16 };
    const hid_t attribute = hdf5.H5Aopen(file, "distance", H5P_DEFAULT);
    if (attribute < 0)
        return;
    const hid_t type = hdf5.H5Aget_type(attribute);
    char *name = NULL;
    if (hdf5.H5Tis_variable_str(type) > 0 && hdf5.H5Aget_storage_size(attribute) == ONE_STRING &&
        hdf5.H5Aread(attribute, type, &name) >= 0 && name && strcmp(name, "euclidean") != 0)
        fb_raw_table_note(raw, "note", "the set is meant for the %.*s distance; ours is Euclidean",
                          (int)strspn(name, "abcdefghijklmnopqrstuvwxyz"), name);
    hdf5.H5free_memory(name);
    hdf5.H5Tclose(type);
    hdf5.H5Aclose(attribute);
}

/* HDF5 would fill in zeros for the values that were never written. */
static bool stores_its_values(hid_t matrix, size_t count)
{
    const hid_t properties = hdf5.H5Dget_create_plist(matrix);
    const bool packed = hdf5.H5Pget_nfilters(properties) > 0;
    hdf5.H5Pclose(properties);
    return hdf5.H5Dget_storage_size(matrix) >= (packed ? 1 : count);
}

static fb_status read_matrix(fb_raw_table *raw, hid_t matrix, const char *name, fb_error *error)
{
    hsize_t extents[2] = {0, 1};
    const hid_t space = hdf5.H5Dget_space(matrix);
    const int rank = hdf5.H5Sget_simple_extent_ndims(space);
    if (rank == 1 || rank == 2)
        hdf5.H5Sget_simple_extent_dims(space, extents, NULL);
    hdf5.H5Sclose(space);
    if (extents[0] == 0)
        return FB_FAIL(error, FB_INVALID, "'%s' is not a matrix with rows", name);
    FB_TRY(fb_raw_table_check_size(raw, extents[0], extents[1], error));
    if (!stores_its_values(matrix, extents[0] * extents[1]))
        return FB_FAIL(error, FB_INVALID, "'%s' claims more values than the file holds", name);
    FB_TRY(fb_allocate_rows(raw, extents[0], extents[1], error));
    if (hdf5.H5Dread(matrix, *hdf5.H5T_NATIVE_FLOAT_g, H5S_ALL, H5S_ALL, H5P_DEFAULT, raw->values) <
        0)
        return FB_FAIL(error, FB_INVALID, "'%s' is corrupt, or does not hold numbers", name);
    return FB_OK;
}

static fb_status read_file(fb_raw_table *raw, hid_t file, fb_error *error)
{
    const char *usual = raw->labels_wanted ? "labels" : raw->model ? "test" : "train";
    const char *name = *raw->options->variable ? raw->options->variable : usual;
    const hid_t matrix = hdf5.H5Dopen2(file, name, H5P_DEFAULT);
    if (matrix < 0)
        return FB_FAIL(error, FB_INVALID,
                       "the HDF5 file has no matrix '%s'; set variable to one that it has", name);
    const fb_status status = read_matrix(raw, matrix, name, error);
    hdf5.H5Dclose(matrix);
    fb_raw_table_note(raw, "variable", "%s", name);
    note_distance(raw, file);
    return status;
}

fb_status fb_hdf5_available(fb_error *error)
{
    return fb_library_load(FB_HDF5_SONAME, symbols, FB_COUNT(symbols), &hdf5, error);
}

fb_status fb_read_hdf5(fb_raw_table *raw, const char *path, fb_error *error)
{
    FB_TRY(fb_hdf5_available(error));
    hdf5.H5open();
    hdf5.H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    const hid_t file = hdf5.H5Fopen(path, READ_ONLY, H5P_DEFAULT);
    if (file < 0)
        return FB_FAIL(error, FB_INVALID,
                       "the HDF5 file is truncated or corrupt; copy or fetch it again");
    const fb_status status = read_file(raw, file, error);
    hdf5.H5Fclose(file);
    return status == FB_OK ? fb_assign_feature_roles(raw, false, error) : status;
}
