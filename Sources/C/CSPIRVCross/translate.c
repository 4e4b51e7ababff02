#include <spirv_cross/spirv_cross_c.h>
#include <stdlib.h>

#include "CSPIRVCross.h"

struct cspirvcross {
    spvc_context context;
    /// Null if the module could not be parsed.
    spvc_compiler compiler;
};

cspirvcross *cspirvcross_open(const uint32_t *words, size_t count) {
    cspirvcross *translator = calloc(1, sizeof *translator);
    if (!translator || spvc_context_create(&translator->context) != SPVC_SUCCESS) abort();
    spvc_parsed_ir module;
    if (spvc_context_parse_spirv(translator->context, words, count, &module) != SPVC_SUCCESS) return translator;
    spvc_context_create_compiler(translator->context, SPVC_BACKEND_MSL, module, SPVC_CAPTURE_MODE_TAKE_OWNERSHIP,
                                 &translator->compiler);
    return translator;
}

void cspirvcross_close(cspirvcross *translator) {
    spvc_context_destroy(translator->context);
    free(translator);
}

void cspirvcross_name(cspirvcross *translator, uint32_t id, const char *name) {
    if (translator->compiler) spvc_compiler_set_name(translator->compiler, id, name);
}

void cspirvcross_name_member(cspirvcross *translator, uint32_t type, unsigned member, const char *name) {
    if (translator->compiler) spvc_compiler_set_member_name(translator->compiler, type, member, name);
}

void cspirvcross_decorate(cspirvcross *translator, uint32_t id, uint32_t decoration, uint32_t value) {
    if (translator->compiler) spvc_compiler_set_decoration(translator->compiler, id, (SpvDecoration)decoration, value);
}

static bool set_options(spvc_compiler compiler) {
    static const spvc_compiler_option switches[] = {
        // With y flipped, a texture's rows lie as in GL, so gl_FragCoord, lookups and derivatives need no change.
        SPVC_COMPILER_OPTION_FLIP_VERTEX_Y,
        // Clip space runs from -w to w in GL's depth, and from 0 to w in Metal's.
        SPVC_COMPILER_OPTION_FIXUP_DEPTH_CONVENTION,
        SPVC_COMPILER_OPTION_FORCE_ZERO_INITIALIZED_VARIABLES,
        SPVC_COMPILER_OPTION_MSL_ENABLE_DECORATION_BINDING,
    };
    spvc_compiler_options options;
    if (spvc_compiler_create_compiler_options(compiler, &options) != SPVC_SUCCESS) return false;
    for (size_t i = 0; i < sizeof switches / sizeof *switches; i++)
        spvc_compiler_options_set_bool(options, switches[i], SPVC_TRUE);
    spvc_compiler_options_set_uint(options, SPVC_COMPILER_OPTION_MSL_VERSION, SPVC_MAKE_MSL_VERSION(2, 3, 0));
    // Metal refuses a point size in a pipeline that draws triangles.
    spvc_compiler_options_set_bool(options, SPVC_COMPILER_OPTION_MSL_ENABLE_POINT_SIZE_BUILTIN, SPVC_FALSE);
    return spvc_compiler_install_compiler_options(compiler, options) == SPVC_SUCCESS;
}

bool cspirvcross_compile(cspirvcross *translator, const char *entry, const char **text) {
    spvc_compiler compiler = translator->compiler;
    spvc_set used;
    bool compiled =
        compiler && set_options(compiler) &&
        spvc_compiler_rename_entry_point(compiler, "main", entry, spvc_compiler_get_execution_model(compiler)) == SPVC_SUCCESS &&
        spvc_compiler_get_active_interface_variables(compiler, &used) == SPVC_SUCCESS &&
        spvc_compiler_set_enabled_interface_variables(compiler, used) == SPVC_SUCCESS &&
        spvc_compiler_compile(compiler, text) == SPVC_SUCCESS;
    if (!compiled) *text = spvc_context_get_last_error_string(translator->context);
    return compiled;
}
