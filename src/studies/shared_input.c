#include "studies/shared_input.h"

#include "core/clock.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static fb_status no_room(fb_error *error)
{
    return FB_FAIL(error, FB_NO_MEMORY, "cannot put the data in shared memory: %s",
                   strerror(errno));
}

fb_status fb_shared_input_attach(fb_shared_input *shared, const void *bytes, size_t size,
                                 fb_error *error)
{
    fb_shared_input_layout *layout = &shared->layout;
    if (layout->part_count == FB_SHARED_INPUT_PARTS)
        return FB_FAIL(error, FB_FAILED, "a shared input holds at most %d parts",
                       FB_SHARED_INPUT_PARTS);
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t offset = fb_divide_up(layout->size, page) * page;
    for (size_t done = 0; done < size;) {
        const ssize_t written =
            pwrite(shared->file, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (written < 0)
            return no_room(error);
        done += (size_t)written;
    }
    layout->parts[layout->part_count].offset = offset;
    layout->parts[layout->part_count++].size = size;
    if (size > 0)
        layout->size = offset + size;
    return FB_OK;
}

fb_status fb_shared_input_add(fb_shared_input *shared, const void *bytes, size_t size,
                              fb_error *error)
{
    fb_digest_add(&shared->digest, bytes, size);
    return fb_shared_input_attach(shared, bytes, size, error);
}

void fb_shared_input_note(fb_shared_input *shared, const char *fact, const char *format, ...)
{
    if (shared->fact_count == FB_SHARED_INPUT_FACTS)
        return;
    const size_t i = shared->fact_count++;
    snprintf(shared->facts[i].name, sizeof shared->facts[i].name, "%s", fact);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(shared->facts[i].value, sizeof shared->facts[i].value, format, arguments);
    va_end(arguments);
}

fb_status fb_shared_input_load(fb_shared_input *shared, const fb_study *study,
                               const fb_source *source, fb_error *error)
{
    const double start = fb_now();
    *shared = (fb_shared_input){.file = memfd_create("forestbench-data", MFD_CLOEXEC),
                                .digest = fb_digest_begin()};
    if (shared->file < 0)
        return no_room(error);
    shared->open = true;
    const fb_status status = study->load(source, shared, error);
    if (status != FB_OK)
        fb_shared_input_close(shared);
    fb_digest_end(&shared->digest, shared->checksum);
    shared->load_s = fb_now() - start;
    return status;
}

void fb_shared_input_close(fb_shared_input *shared)
{
    if (shared->open)
        close(shared->file);
    shared->open = false;
}

fb_status fb_shared_input_map(fb_shared_input_view *view, int file,
                              const fb_shared_input_layout *layout, fb_error *error)
{
    *view = (fb_shared_input_view){0};
    if (layout->size == 0)
        return FB_OK;
    /* Populated now, so that no timed span pays for the page faults. */
    char *base = mmap(NULL, layout->size, PROT_READ, MAP_SHARED | MAP_POPULATE, file, 0);
    if (base == MAP_FAILED)
        return no_room(error);
    view->base = base;
    view->size = layout->size;
    for (size_t i = 0; i < layout->part_count; i++) {
        if (layout->parts[i].size > 0)
            view->parts[i] = (fb_part){base + layout->parts[i].offset, layout->parts[i].size};
    }
    return FB_OK;
}

void fb_shared_input_unmap(fb_shared_input_view *view)
{
    if (view->base)
        munmap(view->base, view->size);
    *view = (fb_shared_input_view){0};
}
