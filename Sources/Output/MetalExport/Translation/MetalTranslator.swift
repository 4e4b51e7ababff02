import CSPIRVCross
import Diagnostics
import SceneModel
import ShaderCompiler

/// One shader on its way from GLSL, through SPIR-V, to Metal.
struct MetalTranslator {
    let module: Module
    /// In place of the names in the GLSL.
    var names: [Module.ID: String] = [:]
    var locations: [Module.ID: Int] = [:]
    /// The index of a buffer, or of a texture and its sampler.
    var bindings: [Module.ID: Int] = [:]

    private let source: ShaderSource
    private let spirv: [UInt32]

    /// From a rewrite of a shader that compiles.
    init(_ source: ShaderSource) throws {
        self.source = source
        switch try Glslang.compile(source) {
        case .compiled(let words): spirv = words
        case .rejected(let complaints):
            let token = complaints.first?.token.flatMap { source.tree.tokens.dropFirst($0).first }
            let reason = complaints.first.map { ": '\($0.subject)' \($0.reason)" } ?? ""
            throw Diagnostic(
                .cannotExport, "this cannot be rewritten for Metal" + reason, at: token?.siteSpan.place ?? source.place)
        }
        module = try Module(spirv)
    }

    /// The text of a Metal file whose one entry point has this name.
    func metal(entry: String) throws -> String {
        let translator = cspirvcross_open(spirv, spirv.count)
        defer { cspirvcross_close(translator) }
        for (id, mangled) in module.names where id != module.entryPoint {
            // glslang follows a function's name with its parameters.
            let name = String(mangled.prefix { $0 != "(" })
            guard case .structure(let members) = module.types[id] else {
                let isGlobal = module.functions[id] != nil || name == entry
                cspirvcross_name(
                    translator, id, names[id] ?? (isGlobal ? MetalNames.global(name) : MetalNames.safe(name)))
                continue
            }
            cspirvcross_name(translator, id, MetalNames.global(name))
            for member in members.indices {
                let name = MetalNames.safe(module.name(ofMember: member, in: id))
                cspirvcross_name_member(translator, id, UInt32(member), name)
            }
        }
        for (id, location) in locations {
            cspirvcross_decorate(translator, id, SpvDecorationLocation.rawValue, UInt32(location))
        }
        for (id, binding) in bindings {
            cspirvcross_decorate(translator, id, SpvDecorationBinding.rawValue, UInt32(binding))
        }
        var result: UnsafePointer<CChar>?
        let isCompiled = cspirvcross_compile(translator, entry, &result)
        let text = result.map { String(cString: $0) } ?? ""
        guard isCompiled else {
            throw Diagnostic(.cannotExport, "SPIRV-Cross cannot write this as Metal: \(text)", at: source.place)
        }
        return Tidying.tidied(text).trimmed
    }
}
