#include "harness/workers/channel.h"

#include "core/clock.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static struct sockaddr_un address_of(const char *name)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "forestbench-%s", name);
    return address;
}

static bool is_same_user(int channel)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(channel, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

static fb_status give_up(int *channel, const char *what, fb_error *error)
{
    fb_error_set(error, FB_FAILED, "cannot %s: %s", what, strerror(errno));
    if (*channel >= 0)
        close(*channel);
    *channel = FB_NO_FILE;
    return FB_FAILED;
}

fb_status fb_channel_listen(char name[FB_CHANNEL_NAME_SIZE], int *listener, fb_error *error)
{
    uint64_t random[2] = {0};
    *listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (*listener < 0 || getrandom(random, sizeof random, 0) < 0)
        return give_up(listener, "make a socket for a worker", error);
    snprintf(name, FB_CHANNEL_NAME_SIZE, "%016" PRIx64 "%016" PRIx64, random[0], random[1]);
    const struct sockaddr_un address = address_of(name);
    if (bind(*listener, (const struct sockaddr *)&address, sizeof address) != 0 ||
        listen(*listener, 4) != 0)
        return give_up(listener, "listen for a worker", error);
    return FB_OK;
}

int fb_channel_accept(int listener, double seconds)
{
    if (!fb_channel_wait(listener, seconds))
        return FB_NO_FILE;
    const int channel = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    if (channel < 0 || is_same_user(channel))
        return channel;
    close(channel);
    return FB_NO_FILE;
}

fb_status fb_channel_connect(const char *name, int *channel, fb_error *error)
{
    const struct sockaddr_un address = address_of(name);
    *channel = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    errno = *channel < 0 ? errno : EACCES;
    if (*channel < 0 || connect(*channel, (const struct sockaddr *)&address, sizeof address) != 0 ||
        !is_same_user(*channel))
        return give_up(channel, "reach the `forestbench run` that starts a worker", error);
    return FB_OK;
}

bool fb_channel_wait(int channel, double seconds)
{
    const double deadline = fb_now() + seconds;
    for (;;) {
        const double left = fmax(deadline - fb_now(), 0);
        struct pollfd wanted = {.fd = channel, .events = POLLIN};
        if (poll(&wanted, 1, (int)ceil(fmin(left, 3600) * 1e3)) > 0)
            return true;
        if (left == 0)
            return false;
    }
}

typedef union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
} file_slot;

bool fb_channel_send(int channel, const void *message, size_t size, int file)
{
    struct iovec body = {(void *)message, size};
    struct msghdr packet = {.msg_iov = &body, .msg_iovlen = 1};
    file_slot slot = {.bytes = {0}};
    if (file != FB_NO_FILE) {
        slot.header.cmsg_level = SOL_SOCKET;
        slot.header.cmsg_type = SCM_RIGHTS;
        slot.header.cmsg_len = CMSG_LEN(sizeof file);
        memcpy(slot.bytes + CMSG_LEN(0), &file, sizeof file);
        packet.msg_control = &slot;
        packet.msg_controllen = sizeof slot;
    }
    return TEMP_FAILURE_RETRY(sendmsg(channel, &packet, MSG_NOSIGNAL)) == (ssize_t)size;
}

bool fb_channel_receive(int channel, void *message, size_t size, int *file)
{
    struct iovec body = {message, size};
    file_slot slot = {.bytes = {0}};
    struct msghdr packet = {.msg_iov = &body,
                            .msg_iovlen = 1,
                            .msg_control = file ? &slot : NULL,
                            .msg_controllen = file ? sizeof slot : 0};
    const ssize_t length =
        TEMP_FAILURE_RETRY(recvmsg(channel, &packet, MSG_CMSG_CLOEXEC | MSG_TRUNC));
    if (file)
        *file = FB_NO_FILE;
    if (file && slot.header.cmsg_type == SCM_RIGHTS)
        memcpy(file, slot.bytes + CMSG_LEN(0), sizeof *file);
    return length == (ssize_t)size;
}

static bool write_all(int file, const fb_text *text)
{
    for (size_t done = 0; done < text->length;) {
        const ssize_t written = write(file, text->data + done, text->length - done);
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return !text->failed;
}

void fb_channel_send_done(int channel, fb_reply *reply, const fb_details *details)
{
    const int file = memfd_create("forestbench-details", MFD_CLOEXEC);
    for (size_t kind = 0; kind < FB_DETAIL_KINDS && reply->error.status == FB_OK; kind++) {
        reply->detail_sizes[kind] = details->of[kind].length;
        if (!write_all(file, &details->of[kind]))
            fb_error_set(&reply->error, FB_NO_MEMORY, "no memory for the cell's predictions");
    }
    fb_channel_send(channel, reply, sizeof *reply, file);
    if (file >= 0)
        close(file);
}

fb_status fb_channel_take_details(int file, const fb_reply *reply, fb_details *details,
                                  fb_error *error)
{
    size_t size = 0;
    for (size_t kind = 0; reply->error.status == FB_OK && kind < FB_DETAIL_KINDS; kind++)
        size += reply->detail_sizes[kind];
    char *bytes = size ? mmap(NULL, size, PROT_READ, MAP_SHARED, file, 0) : NULL;
    if (file != FB_NO_FILE)
        close(file);
    if (!bytes)
        return FB_OK;
    if (bytes == MAP_FAILED)
        return FB_OUT_OF_MEMORY(error);
    bool failed = false;
    for (size_t kind = 0, done = 0; kind < FB_DETAIL_KINDS; done += reply->detail_sizes[kind++]) {
        fb_text_append(&details->of[kind], bytes + done, reply->detail_sizes[kind]);
        failed |= details->of[kind].failed;
    }
    munmap(bytes, size);
    if (failed)
        fb_details_free(details);
    return failed ? FB_OUT_OF_MEMORY(error) : FB_OK;
}
