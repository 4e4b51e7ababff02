#define _GNU_SOURCE
#include "CGlslang.h"

#include <errno.h>
#include <fcntl.h>
#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

// No client and no target is the one setting that takes loose uniforms without locations.
static glslang_input_t input_for(const char *source, glslang_stage_t stage) {
    return (glslang_input_t){
        .language = GLSLANG_SOURCE_GLSL,
        .stage = stage,
        .client = GLSLANG_CLIENT_NONE,
        .target_language = GLSLANG_TARGET_NONE,
        .code = source,
        .default_version = 450,
        .default_profile = GLSLANG_NO_PROFILE,
        .messages = GLSLANG_MSG_DEFAULT_BIT,
        .resource = glslang_default_resource(),
    };
}

static void build_tables(void) {
    glslang_initialize_process();
    glslang_input_t input = input_for("#version 450\nvoid main() {}\n", GLSLANG_STAGE_FRAGMENT);
    glslang_shader_t *shader = glslang_shader_create(&input);
    glslang_shader_preprocess(shader, &input);
    glslang_shader_parse(shader, &input);
    glslang_shader_delete(shader);
}

void cglslang_prepare(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, build_tables);
}

static void send_all(int pipe, const void *bytes, size_t count) {
    for (size_t sent = 0; sent < count;) {
        ssize_t written = write(pipe, (const char *)bytes + sent, count - sent);
        if (written < 0 && errno != EINTR) _exit(CGLSLANG_CRASHED);
        if (written > 0) sent += (size_t)written;
    }
}

// The reply ends with its status, because an exit status is lost where the host ignores SIGCHLD.
typedef struct { uint64_t count, status; } trailer;

static _Noreturn void reply(int pipe, cglslang_status status, const void *bytes, size_t count) {
    send_all(pipe, bytes, count);
    send_all(pipe, &(trailer){count, status}, sizeof(trailer));
    _exit(0);
}

static _Noreturn void reject(int pipe, const char *log) { reply(pipe, CGLSLANG_REJECTED, log, strlen(log)); }

// The child dies quietly, whatever handlers the host has installed, and holds none of the host's files open.
static int detach(int pipe, unsigned seconds) {
    int signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP, SIGALRM};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) signal(signals[i], SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    alarm(seconds);
    dup2(pipe, 3);
    close_range(4, ~0U, 0);
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    return 3;
}

static _Noreturn void compile(int pipe, const char *source, glslang_stage_t stage) {
    glslang_input_t input = input_for(source, stage);
    glslang_shader_t *shader = glslang_shader_create(&input);
    if (!glslang_shader_preprocess(shader, &input) || !glslang_shader_parse(shader, &input))
        reject(pipe, glslang_shader_get_info_log(shader));
    glslang_program_t *program = glslang_program_create();
    glslang_program_add_shader(program, shader);
    if (!glslang_program_link(program, GLSLANG_MSG_DEFAULT_BIT)) reject(pipe, glslang_program_get_info_log(program));
    glslang_program_set_source_file(program, stage, "shader");
    glslang_spv_options_t options = {.generate_debug_info = true, .disable_optimizer = true};
    glslang_program_SPIRV_generate_with_options(program, stage, &options);
    reply(pipe, CGLSLANG_COMPILED, glslang_program_SPIRV_get_ptr(program), 4 * glslang_program_SPIRV_get_size(program));
}

cglslang_result cglslang_compile(const char *source, cglslang_stage stage, unsigned seconds) {
    static const glslang_stage_t stages[] = {GLSLANG_STAGE_VERTEX, GLSLANG_STAGE_FRAGMENT, GLSLANG_STAGE_COMPUTE};
    // After this the parent never enters glslang again, so no child can inherit one of its locks held.
    cglslang_prepare();
    cglslang_result result = {.status = CGLSLANG_NOT_STARTED};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return result;
    time_t start = time(NULL);
    pid_t child = fork();
    if (child == 0) compile(detach(ends[1], seconds), source, stages[stage]);
    close(ends[1]);
    for (size_t capacity = 0; child > 0;) {
        if (result.count == capacity) {
            capacity = capacity ? 2 * capacity : 1 << 16;
            result.bytes = realloc(result.bytes, capacity);
            if (!result.bytes) abort();
        }
        ssize_t count = read(ends[0], result.bytes + result.count, capacity - result.count);
        if (count > 0) result.count += (size_t)count;
        else if (count == 0 || errno != EINTR) break;
    }
    close(ends[0]);
    if (child < 0) return result;
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR) {}
    result.status = time(NULL) - start >= seconds ? CGLSLANG_TIMED_OUT : CGLSLANG_CRASHED;
    if (result.count < sizeof(trailer)) return result;
    trailer end;
    result.count -= sizeof end;
    memcpy(&end, result.bytes + result.count, sizeof end);
    if (end.count == result.count) result.status = (cglslang_status)end.status;
    return result;
}
