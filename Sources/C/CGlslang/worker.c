// The worker's side. It is entered before the host's main(), which therefore never runs here.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "CGlslang.h"
#include "protocol.h"

static const int messages = GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_CASCADING_ERRORS_BIT | GLSLANG_MSG_SUPPRESS_WARNINGS_BIT;

static bool parse(const char *source, glslang_stage_t stage, glslang_shader_t **shader) {
    // glslang allows one binding of atomic counters, and drivers at least eight.
    static glslang_resource_t limits;
    limits = *glslang_default_resource();
    limits.max_atomic_counter_bindings = 8;
    glslang_input_t input = {
        .language = GLSLANG_SOURCE_GLSL,
        .stage = stage,
        .client = GLSLANG_CLIENT_OPENGL,
        .client_version = GLSLANG_TARGET_OPENGL_450,
        .target_language = GLSLANG_TARGET_SPV,
        .target_language_version = GLSLANG_TARGET_SPV_1_0,
        .code = source,
        .default_version = 450,
        .default_profile = GLSLANG_NO_PROFILE,
        .messages = messages,
        .resource = &limits,
    };
    *shader = glslang_shader_create(&input);
    // SPIR-V wants a location or a binding on every uniform and varying, which GLSL does not.
    glslang_shader_set_options(*shader, GLSLANG_SHADER_AUTO_MAP_BINDINGS | GLSLANG_SHADER_AUTO_MAP_LOCATIONS);
    return glslang_shader_preprocess(*shader, &input) && glslang_shader_parse(*shader, &input);
}

static _Noreturn void answer(int socket, cglslang_status status, const void *bytes, size_t count) {
    if (send_all(socket, &(reply){status, count}, sizeof(reply))) send_all(socket, bytes, count);
    _exit(0);
}

static _Noreturn void reject(int socket, const char *log) { answer(socket, CGLSLANG_REJECTED, log, strlen(log)); }

static _Noreturn void compile(int socket) {
    static const glslang_stage_t stages[] = {GLSLANG_STAGE_VERTEX, GLSLANG_STAGE_FRAGMENT, GLSLANG_STAGE_COMPUTE};
    request asked;
    if (!receive_all(socket, &asked, sizeof asked)) _exit(1);
    char *source = calloc(asked.count + 1, 1);
    if (!source || !receive_all(socket, source, asked.count) || !send_all(socket, "", 1)) _exit(1);
    alarm((unsigned)asked.seconds);
    glslang_stage_t stage = stages[asked.stage];
    glslang_shader_t *shader;
    if (!parse(source, stage, &shader)) reject(socket, glslang_shader_get_info_log(shader));
    glslang_program_t *program = glslang_program_create();
    glslang_program_add_shader(program, shader);
    if (!glslang_program_link(program, messages) || !glslang_program_map_io(program))
        reject(socket, glslang_program_get_info_log(program));
    glslang_program_set_source_file(program, stage, "shader");
    glslang_spv_options_t options = {.generate_debug_info = true, .disable_optimizer = true};
    glslang_program_SPIRV_generate_with_options(program, stage, &options);
    answer(socket, CGLSLANG_COMPILED, glslang_program_SPIRV_get_ptr(program), 4 * glslang_program_SPIRV_get_size(program));
}

static _Noreturn void serve(void) {
    prctl(PR_SET_NAME, WORKER_NAME);
    signal(SIGCHLD, SIG_IGN);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    // The tables of built-ins take most of a first compile. Built here, every child inherits them.
    glslang_initialize_process();
    glslang_shader_t *shader;
    parse("#version 450\nvoid main() {}\n", GLSLANG_STAGE_FRAGMENT, &shader);
    glslang_shader_delete(shader);
    for (pid_t worker = getpid();;) {
        envelope e;
        ssize_t count = recvmsg(WORKER_SOCKET, open_envelope(&e), 0);
        if (count < 0 && errno == EINTR) continue;
        // The host has ended.
        if (count <= 0 || !CMSG_FIRSTHDR(&e.header)) _exit(0);
        int socket;
        memcpy(&socket, CMSG_DATA(CMSG_FIRSTHDR(&e.header)), sizeof socket);
        if (fork() == 0) {
            close(WORKER_SOCKET);
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            if (getppid() == worker) compile(socket);
            _exit(1);
        }
        close(socket);
    }
}

typedef void (*constructor)(int, char **, char **);

// glslang's own constructors come after this file's, and the loader will never get to them.
static void run_constructors_after(constructor current, int argc, char **argv, char **environment) {
    Dl_info info;
    struct link_map *module;
    if (!dladdr1((void *)current, &info, (void **)&module, RTLD_DL_LINKMAP)) _exit(1);
    constructor *all = NULL;
    size_t count = 0;
    for (const ElfW(Dyn) *entry = module->l_ld; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_INIT_ARRAY) all = (constructor *)(module->l_addr + entry->d_un.d_ptr);
        if (entry->d_tag == DT_INIT_ARRAYSZ) count = entry->d_un.d_val / sizeof *all;
    }
    bool is_after = false;
    for (size_t i = 0; i < count; i++) {
        if (is_after) all[i](argc, argv, environment);
        if (all[i] == current) is_after = true;
    }
}

__attribute__((constructor)) static void enter(int argc, char **argv, char **environment) {
    if (argc != 1 || strcmp(argv[0], WORKER_NAME) != 0 || getauxval(AT_SECURE)) return;
    run_constructors_after(enter, argc, argv, environment);
    serve();
}
