/* Files of the source tree that meson.build puts into the program, so that it runs anywhere. */
#ifndef FB_REPORT_RENDER_EMBEDDED_H
#define FB_REPORT_RENDER_EMBEDDED_H

typedef struct {
    const char *name, *text;
} fb_embedded;

/* plots/, ending with {0}. */
extern const fb_embedded fb_plot_scripts[];

extern const char fb_page_style[];    /* report.css */
extern const char fb_claims[];        /* configs/claims.csv */
extern const char fb_claim_sources[]; /* configs/claims-sources.csv */

#endif
