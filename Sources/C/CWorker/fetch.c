// A job opens no file itself. It asks the host, which decides what may be read.
#define _GNU_SOURCE
#include <stdlib.h>

#include "jobs.h"

static fetched *files;

const fetched *cworker_fetch(int socket, const char *path) {
    for (fetched *file = files; file; file = file->next)
        if (strcmp(file->path, path) == 0) return file;
    reply answered;
    fetched *file = malloc(sizeof *file);
    if (!file || !send_reply(socket, WANTS_FILE, path, strlen(path)) || !receive_all(socket, &answered, sizeof answered)) _exit(1);
    *file = (fetched){strdup(path), answered.status == CWORKER_DONE ? malloc(answered.count + 1) : NULL, answered.count, files};
    if (!file->path || !receive_all(socket, file->bytes, file->count)) _exit(1);
    return files = file;
}
