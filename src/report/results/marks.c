#include "report/results/marks.h"

unsigned fb_group_caveats(const fb_group *group, size_t rounds, bool timed)
{
    return (rounds < group->planned_rounds ? FB_CAVEAT_LACKS_ROUNDS : 0U) |
           (timed && group->disturbed ? FB_CAVEAT_DISTURBED : 0U);
}

void fb_note_caveats(fb_arena *arena, unsigned caveats, fb_strings *notes)
{
    if (caveats & FB_CAVEAT_LACKS_ROUNDS)
        fb_strings_include(arena, notes,
                           "* Some rounds are missing: they were not run, or are not ok.");
    if (caveats & FB_CAVEAT_DISTURBED)
        fb_strings_include(arena, notes,
                           "‡ In some rounds the GPU was throttled, or used by another process.");
}

const char *fb_marked(fb_arena *arena, const char *text, unsigned caveats, fb_strings *notes)
{
    if (!*text || !caveats)
        return text;
    fb_note_caveats(arena, caveats, notes);
    return fb_words(arena, "%s %s", text, fb_caveat_marks(caveats));
}
