/* Checks files against the catalogue's checksums. */
#ifndef FB_DATA_SOURCES_VERIFY_H
#define FB_DATA_SOURCES_VERIFY_H

#include "core/parse/ini.h"

/* The sha256, md5 and git_sha1 keys of a [file] section, which are of the bytes as downloaded. */
fb_status fb_verify_download(const fb_ini_section *file, const char *path, fb_error *error);

/* Its content_sha256 key, which is of the bytes after unpacking. A packed file's own checksum is
 * verified even without it. */
fb_status fb_verify_content(const fb_ini_section *file, const char *path, fb_error *error);

#endif
