// Compiling a shader, in a child of the worker.
#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>

#include "jobs.h"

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

// The tables of built-ins take most of a first compile. Built in the worker, every child inherits them.
void cworker_start_glslang(void) {
    glslang_initialize_process();
    glslang_shader_t *shader;
    parse("#version 450\nvoid main() {}\n", GLSLANG_STAGE_FRAGMENT, &shader);
    glslang_shader_delete(shader);
}

_Noreturn void cworker_run_glslang(int socket, cworker_job job, const char *source) {
    static const glslang_stage_t stages[] = {GLSLANG_STAGE_VERTEX, GLSLANG_STAGE_FRAGMENT, GLSLANG_STAGE_COMPUTE};
    glslang_stage_t stage = stages[job];
    glslang_shader_t *shader;
    if (!parse(source, stage, &shader)) reject(socket, glslang_shader_get_info_log(shader));
    glslang_program_t *program = glslang_program_create();
    glslang_program_add_shader(program, shader);
    if (!glslang_program_link(program, messages) || !glslang_program_map_io(program))
        reject(socket, glslang_program_get_info_log(program));
    glslang_program_set_source_file(program, stage, "shader");
    glslang_spv_options_t options = {.generate_debug_info = true, .disable_optimizer = true};
    glslang_program_SPIRV_generate_with_options(program, stage, &options);
    answer(socket, CWORKER_DONE, glslang_program_SPIRV_get_ptr(program), 4 * glslang_program_SPIRV_get_size(program));
}
