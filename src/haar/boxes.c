#include "haar/boxes.h"

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double TOLERANCE = 0.2;

void fb_haar_hits_add(fb_haar_hits *hits, fb_haar_hit hit)
{
    if (fb_reserve(&hits->items, &hits->capacity, hits->count + 1, sizeof hit))
        hits->items[hits->count++] = hit;
    else
        hits->failed = true;
}

static int32_t least(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

static int by_place(const void *left, const void *right)
{
    const fb_box *a = left, *b = right;
    const int32_t differences[] = {a->frame - b->frame,
                                   a->chain - b->chain,
                                   a->y - b->y,
                                   a->x - b->x,
                                   a->width - b->width,
                                   a->height - b->height,
                                   a->windows - b->windows};
    size_t i = 0;
    while (i + 1 < FB_COUNT(differences) && differences[i] == 0)
        i++;
    return differences[i];
}

static int32_t scaled(int64_t length, float scale)
{
    return (int32_t)lrintf((float)length * scale);
}

static fb_box box_of(const fb_haar_plan *plan, fb_haar_hit hit, size_t first_frame)
{
    const float scale = plan->levels[hit.level].scale;
    const fb_haar_shape *window = &plan->cascade->shape;
    return (fb_box){.frame = (int32_t)(first_frame + hit.frame),
                    .chain = (int32_t)hit.chain,
                    .x = scaled(hit.x, scale),
                    .y = scaled(hit.y, scale),
                    .width = scaled(window->width, scale),
                    .height = scaled(window->height, scale),
                    .windows = 1};
}

static double reach_of(int32_t width, int32_t height)
{
    return TOLERANCE * (width + height) * 0.5;
}

static bool are_alike(const fb_box *a, const fb_box *b)
{
    const double reach = reach_of(least(a->width, b->width), least(a->height, b->height));
    return abs(a->x - b->x) <= reach && abs(a->y - b->y) <= reach &&
           abs(a->x + a->width - b->x - b->width) <= reach &&
           abs(a->y + a->height - b->y - b->height) <= reach;
}

/* A member of a union-find forest. A root holds the sums of its group. */
typedef struct {
    size_t parent;
    int64_t x, y, width, height, windows;
} member;

static size_t root_of(member *members, size_t i)
{
    while (members[i].parent != i)
        i = members[i].parent = members[members[i].parent].parent;
    return i;
}

/* The boxes are in order of y, so each need meet only those just below it. */
static void link_alike(const fb_box *boxes, size_t count, member *members)
{
    for (size_t i = 0; i < count; i++)
        members[i] = (member){.parent = i};
    for (size_t i = 0; i < count; i++) {
        const double reach = reach_of(boxes[i].width, boxes[i].height);
        for (size_t j = i + 1; j < count && boxes[j].y - boxes[i].y <= reach; j++) {
            if (abs(boxes[j].x - boxes[i].x) <= reach && are_alike(&boxes[i], &boxes[j])) {
                const size_t root = root_of(members, i);
                members[root_of(members, j)].parent = root;
            }
        }
    }
}

/* Replaces the boxes by the averages of the groups that are large enough, and counts those. */
static size_t average_groups(fb_box *boxes, size_t count, member *members, uint32_t min_neighbors)
{
    for (size_t i = 0; i < count; i++) {
        member *sum = &members[root_of(members, i)];
        sum->x += boxes[i].x;
        sum->y += boxes[i].y;
        sum->width += boxes[i].width;
        sum->height += boxes[i].height;
        sum->windows++;
    }
    size_t groups = 0;
    for (const member *sum = members; sum < members + count; sum++) {
        if (sum->windows <= min_neighbors)
            continue;
        const float share = 1 / (float)sum->windows;
        fb_box *box = &boxes[groups++];
        box->x = scaled(sum->x, share);
        box->y = scaled(sum->y, share);
        box->width = scaled(sum->width, share);
        box->height = scaled(sum->height, share);
        box->windows = (int32_t)sum->windows;
    }
    return groups;
}

static bool hides(const fb_box *outer, const fb_box *inner)
{
    if (inner->windows >= 3 && outer->windows <= inner->windows)
        return false;
    const long dx = lrint(outer->width * TOLERANCE), dy = lrint(outer->height * TOLERANCE);
    return inner->x >= outer->x - dx && inner->y >= outer->y - dy &&
           inner->x + inner->width <= outer->x + outer->width + dx &&
           inner->y + inner->height <= outer->y + outer->height + dy;
}

/* `found` holds the windows of one frame and chain, in order. `boxes` has room for them all. */
static void add_groups(fb_boxes *boxes, const fb_haar_plan *plan, fb_box *found, size_t count,
                       member *members)
{
    const bool grouped = plan->search.min_neighbors > 0;
    if (grouped) {
        link_alike(found, count, members);
        count = average_groups(found, count, members, plan->search.min_neighbors);
    }
    const size_t first = boxes->count;
    for (size_t i = 0; i < count; i++) {
        bool hidden = false;
        for (size_t j = 0; grouped && !hidden && j < count; j++)
            hidden = j != i && hides(&found[j], &found[i]);
        fb_box box = found[i];
        box.width = least(box.width, (int32_t)plan->width - box.x);
        box.height = least(box.height, (int32_t)plan->height - box.y);
        if (!hidden)
            boxes->items[boxes->count++] = box;
    }
    qsort(boxes->items + first, boxes->count - first, sizeof(fb_box), by_place);
}

fb_status fb_boxes_add(fb_boxes *boxes, const fb_haar_plan *plan, const fb_haar_hits *hits,
                       size_t first_frame, fb_error *error)
{
    const size_t count = hits->count;
    fb_box *found = fb_alloc(count, sizeof *found);
    member *members = fb_alloc(count, sizeof *members);
    const bool room =
        found && members &&
        fb_reserve(&boxes->items, &boxes->capacity, boxes->count + count, sizeof *found);
    if (room) {
        for (size_t i = 0; i < count; i++)
            found[i] = box_of(plan, hits->items[i], first_frame);
        qsort(found, count, sizeof *found, by_place);
        for (size_t first = 0, end = 0; first < count; first = end) {
            while (end < count && found[end].frame == found[first].frame &&
                   found[end].chain == found[first].chain)
                end++;
            add_groups(boxes, plan, found + first, end - first, members);
        }
        boxes->windows += count;
    }
    free(found);
    free(members);
    return room ? FB_OK : FB_OUT_OF_MEMORY(error);
}
