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

fb_status fb_bundle_attach(fb_bundle *bundle, const void *bytes, size_t size, fb_error *error)
{
    fb_bundle_layout *layout = &bundle->layout;
    if (layout->part_count == FB_BUNDLE_PARTS)
        return FB_FAIL(error, FB_FAILED, "a bundle holds at most %d parts", FB_BUNDLE_PARTS);
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t offset = fb_divide_up(layout->size, page) * page;
    for (size_t done = 0; done < size;) {
        const ssize_t written =
            pwrite(bundle->file, (const char *)bytes + done, size - done, (off_t)(offset + done));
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

fb_status fb_bundle_add(fb_bundle *bundle, const void *bytes, size_t size, fb_error *error)
{
    fb_digest_add(&bundle->digest, bytes, size);
    return fb_bundle_attach(bundle, bytes, size, error);
}

void fb_bundle_note(fb_bundle *bundle, const char *fact, const char *format, ...)
{
    if (bundle->fact_count == FB_BUNDLE_FACTS)
        return;
    const size_t i = bundle->fact_count++;
    snprintf(bundle->facts[i].name, sizeof bundle->facts[i].name, "%s", fact);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(bundle->facts[i].value, sizeof bundle->facts[i].value, format, arguments);
    va_end(arguments);
}

fb_status fb_bundle_load(fb_bundle *bundle, const fb_study *study, const fb_source *source,
                         fb_error *error)
{
    const double start = fb_now();
    *bundle = (fb_bundle){.file = memfd_create("forestbench-data", MFD_CLOEXEC),
                          .digest = fb_digest_begin()};
    if (bundle->file < 0)
        return no_room(error);
    bundle->open = true;
    const fb_status status = study->load(source, bundle, error);
    if (status != FB_OK)
        fb_bundle_close(bundle);
    fb_digest_end(&bundle->digest, bundle->checksum);
    bundle->load_s = fb_now() - start;
    return status;
}

void fb_bundle_close(fb_bundle *bundle)
{
    if (bundle->open)
        close(bundle->file);
    bundle->open = false;
}

fb_status fb_bundle_map(fb_bundle_view *view, int file, const fb_bundle_layout *layout,
                        fb_error *error)
{
    *view = (fb_bundle_view){0};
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

void fb_bundle_unmap(fb_bundle_view *view)
{
    if (view->base)
        munmap(view->base, view->size);
    *view = (fb_bundle_view){0};
}
