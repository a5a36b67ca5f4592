/* Nettle's hashes, in any of its versions. Only what links Nettle includes this. */
#ifndef FB_CORE_HASH_H
#define FB_CORE_HASH_H

#include <nettle/nettle-meta.h>
#include <nettle/sha2.h>
#include <nettle/version.h>

/* Writes the whole digest. Nettle 4 no longer takes its length. */
static inline void fb_hash_finish(const struct nettle_hash *hash, void *state, uint8_t *digest)
{
#if NETTLE_VERSION_MAJOR >= 4
    hash->digest(state, digest);
#else
    hash->digest(state, hash->digest_size, digest);
#endif
}

#endif
