// The socket to Twinshade. If Twinshade goes away, the program carries on as if it had never been there.
#include "attach.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/// Far above the descriptors that a program expects to get, or to have closed.
enum { LEAST_DESCRIPTOR = 500 };
enum { NO_FRAME = -2, NEXT_FRAME = -1 };

struct Plan plan;
atomic_bool isReloading, isRecording, isCapturing;

static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static int descriptor = -1;
static bool hasTried;
static long wantedFrame = NO_FRAME;

void lock(void) { pthread_mutex_lock(&mutex); }
void unlock(void) { pthread_mutex_unlock(&mutex); }

static void disconnect(void) {
    if (descriptor >= 0) close(descriptor);
    descriptor = -1;
    wantedFrame = NO_FRAME;
    isRecording = isCapturing = false;
    release_clock();
}

static void start_afresh_after_fork(void) {
    mutex = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    disconnect();
}

// Receiving

static bool receive_all(void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t count = recv(descriptor, (char *)bytes + done, length - done, 0);
        if (count == 0 || (count < 0 && errno != EINTR)) return false;
        done += MAX(count, 0);
    }
    return true;
}

/// The command and its words are one allocation.
static Command *receive_command(void) {
    struct { uint32_t count, length; } head;
    if (!receive_all(&head, sizeof head)) return NULL;
    Command *command = malloc(sizeof *command + head.count * sizeof(char *) + head.length);
    if (!command) return NULL;
    *command = (Command){(char **)(command + 1), head.count};
    char *word = (char *)(command->words + head.count);
    if (!receive_all(word, head.length)) {
        free(command);
        return NULL;
    }
    for (int i = 0; i < command->count; i++, word += strlen(word) + 1) command->words[i] = word;
    return command;
}

static void read_table(const Command *command) {
    const struct { const char *name; Table *table; } tables[] = {
        {"draw-state", &plan.drawState}, {"target-state", &plan.targetState}, {"sampler-state", &plan.samplerState},
        {"texture-state", &plan.textureState}, {"types", &plan.types}, {"formats", &plan.formats},
    };
    for (size_t i = 0; i < COUNT(tables); i++) {
        if (strcmp(command->words[0], tables[i].name) != 0) continue;
        Table *table = tables[i].table;
        *table = (Table){calloc(command->count, sizeof *table->rows), command->count - 1};
        for (int row = 0; row < table->count; row++) {
            char *rest = command->words[row + 1];
            for (int column = 0; column < ROW_LENGTH; column++) table->rows[row][column] = strtoul(rest, &rest, 10);
        }
    }
}

const unsigned *row_of(const Table *table, unsigned key) {
    for (int row = 0; row < table->count; row++) {
        if (table->rows[row][0] == key) return table->rows[row];
    }
    return NULL;
}

/// Returns false at the end of the first commands, or of the connection.
static bool obey_one(void) {
    Command *command = receive_command();
    if (!command) {
        disconnect();
        return false;
    }
    const char *verb = command->words[0];
    if (strcmp(verb, "replace") == 0) {
        offer_edit(command);
        return true;
    }
    bool isLast = strcmp(verb, "go") == 0;
    if (strcmp(verb, "reload") == 0) isReloading = true;
    if (strcmp(verb, "record") == 0) isRecording = true;
    if (strcmp(verb, "capture") == 0) wantedFrame = atol(command->words[1]);
    if (strcmp(verb, "limit") == 0) plan.mostBytes = atol(command->words[1]);
    read_table(command);
    free(command);
    return !isLast;
}

void obey_commands(void) {
    char first;
    while (descriptor >= 0 && recv(descriptor, &first, 1, MSG_PEEK | MSG_DONTWAIT) >= 0) obey_one();
    if (descriptor >= 0 && errno != EAGAIN && errno != EINTR) disconnect();
}

bool is_wanted(long frame) {
    if (wantedFrame == NEXT_FRAME) wantedFrame = frame;
    return wantedFrame == frame;
}

void connect_once(void) {
    if (hasTried) return;
    hasTried = true;
    const char *path = getenv("TWINSHADE_ATTACH");
    // A socket's path must be short, and the folder's may not be.
    int folder = path ? open(path, O_PATH | O_CLOEXEC) : -1;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/socket", folder);
    int first = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct ucred peer;
    socklen_t size = sizeof peer;
    bool isConnected = connect(first, (struct sockaddr *)&address, sizeof address) == 0
        && getsockopt(first, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
    if (isConnected) descriptor = fcntl(first, F_DUPFD_CLOEXEC, MIN(LEAST_DESCRIPTOR, sysconf(_SC_OPEN_MAX) / 2));
    if (first >= 0) close(first);
    if (folder >= 0) close(folder);
    pthread_atfork(NULL, NULL, start_afresh_after_fork);
    while (obey_one()) {}
    isCapturing = is_wanted(0);
    Message message;
    begin(&message, "hello");
    send_message(&message);
}

// Sending

static void send_all(const void *bytes, size_t length) {
    for (size_t done = 0; descriptor >= 0 && done < length;) {
        ssize_t count = send(descriptor, (const char *)bytes + done, length - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR) disconnect();
        done += MAX(count, 0);
    }
}

static void send_with_payload(Message *message, const void *payload, size_t length) {
    put(message, "}");
    fclose(message->stream);
    uint32_t lengths[2] = {message->length, length};
    lock();
    send_all(lengths, sizeof lengths);
    send_all(message->text, message->length);
    send_all(payload, length);
    unlock();
    free(message->text);
}

void begin(Message *message, const char *kind) {
    message->stream = open_memstream(&message->text, &message->length);
    put(message, "{\"kind\":\"%s\",", kind);
}

void send_message(Message *message) { send_with_payload(message, NULL, 0); }

void put_words(Message *message, const void *words, size_t count) {
    put(message, "[");
    for (size_t i = 0; i < count; i++) put(message, "%u,", ((const uint32_t *)words)[i]);
    put(message, "],");
}

unsigned send_bytes(const void *bytes, size_t length) {
    static atomic_uint count;
    unsigned id = ++count;
    Message message;
    begin(&message, "bytes");
    put(&message, "\"id\":%u", id);
    send_with_payload(&message, bytes, length);
    return id;
}

static uint64_t hash(const char *bytes, size_t length) {
    uint64_t sum = length;
    for (size_t i = 0; i < length; i += 8) {
        uint64_t word = 0;
        if (length - i >= 8) memcpy(&word, bytes + i, 8); else memcpy(&word, bytes + i, length - i);
        __uint128_t product = (__uint128_t)(sum ^ word ^ 0x2545F4914F6CDD1D) * 0x9E3779B97F4A7C15;
        sum = (uint64_t)product ^ (uint64_t)(product >> 64);
    }
    return sum;
}

unsigned send_bytes_once(const void *bytes, size_t length) {
    // Where two meet in one slot, the earlier is forgotten, and at worst sent again.
    static struct { uint64_t hash; size_t length; unsigned id; } sent[1 << 15];
    uint64_t sum = hash(bytes, length);
    __typeof__(&sent[0]) slot = &sent[sum % COUNT(sent)];
    if (!slot->id || slot->hash != sum || slot->length != length) {
        *slot = (__typeof__(*slot)){sum, length, send_bytes(bytes, length)};
    }
    return slot->id;
}

void *allocate(size_t length) {
    void *memory = length <= plan.mostBytes ? calloc(MAX(length, 1), 1) : NULL;
    if (memory) return memory;
    Message message;
    begin(&message, "too-large");
    send_message(&message);
    return NULL;
}

void send_omission(const char *what) {
    Message message;
    begin(&message, "omission");
    put(&message, "\"what\":\"%s\"", what);
    send_message(&message);
}
