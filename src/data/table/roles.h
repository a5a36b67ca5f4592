/* Decides which columns are the label, dropped, categories or numbers. */
#ifndef FB_DATA_TABLE_ROLES_H
#define FB_DATA_TABLE_ROLES_H

#include "data/table/raw_table.h"

/* What a format says about its label. */
typedef struct {
    size_t column;   /* its place unless a setting says otherwise; FB_NO_COLUMN if it has none */
    bool apart;      /* the labels are no column, and come through fb_raw_table_add_label */
    bool fractional; /* `column` is seen to hold fractions, which labels seldom are */
} fb_label_hint;

/* Applies `label`, `drop` and `categorical`, or matches the columns with the model's. */
fb_status fb_raw_table_assign_roles(fb_raw_table *raw, fb_label_hint hint, fb_error *error);

/* Such as "class" or "target". */
bool fb_is_usual_label_name(fb_span name);

/* Such as Id, sample_id, PassengerId, index, or what pandas and R call a column without a name. */
bool fb_is_usual_id_name(const char *name);

bool fb_is_named_as_label(const fb_raw_table *raw, size_t column);

/* Fewer rows than this do not show that a column is empty. */
enum { FB_ROWS_FOR_EMPTY = 3 };

/* The last column, passing over empty ones unless they are clearly meant for the label. */
size_t fb_usual_label_column(const fb_raw_table *raw);

#endif
