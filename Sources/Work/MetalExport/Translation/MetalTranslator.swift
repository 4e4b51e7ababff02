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
        try refuseDoubles()
    }

    /// The text of a Metal file whose one entry point has this name.
    func metal(entry: String) throws -> String {
        let translator = cspirvcross_open(spirv, spirv.count)
        defer { cspirvcross_close(translator) }
        for (id, mangled) in module.names where id != module.entryPoint {
            // glslang follows a function's name with its parameters.
            let name = String(mangled.prefix { $0 != "(" })
            cspirvcross_name(translator, id, names[id] ?? (name == entry ? name + "_" : MetalNames.safe(name)))
            guard case .structure(let members) = module.types[id] else { continue }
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
        return Self.withShortLiterals(text).trimmed
    }

    /// SPIRV-Cross writes 0.1 as 0.100000001490116119384765625. The shortest text that gives the same float reads better.
    private static func withShortLiterals(_ text: String) -> String {
        var result: [UInt8] = []
        var rest = Array(text.utf8)[...]
        while let first = rest.first {
            let isWordByte = { (byte: UInt8) in
                byte == UInt8(ascii: ".") || byte == UInt8(ascii: "_") || byte.isAlphanumeric
            }
            var word = isWordByte(first) ? rest.prefix(while: isWordByte) : rest.prefix(1)
            let isNumber = Character(Unicode.Scalar(first)).isNumber && word.contains(UInt8(ascii: "."))
            if isNumber, word.last == UInt8(ascii: "e") {
                // The exponent has a sign.
                word = rest[..<rest.dropFirst(word.count + 1).prefix(while: isWordByte).endIndex]
            }
            rest = rest.dropFirst(word.count)
            // It must also hold for a compiler that reads the text as a double first.
            if isNumber, let value = Float(String(decoding: word, as: UTF8.self)),
                Double(value.description).map(Float.init) == value
            {
                result += value.description.utf8
            } else {
                result += word
            }
        }
        return String(decoding: result, as: UTF8.self)
    }

    private func refuseDoubles() throws {
        let hasDoubles = module.types.values.contains { type in
            if case .numeric(let value, _) = type { value.scalar == .double } else { false }
        }
        guard hasDoubles else { return }
        let nodes = (0..<source.tree.nodeCount).lazy.map { source.tree[$0] }
        let first = nodes.first { node in
            let type = node.kind == .typeName ? ValueType(glsl: node.text) : source.model.type(of: node).value
            return type?.scalar == .double && node.place.line > 0
                && !source.tree.tokens[node.key].siteSpan.file.isHostText
        }
        throw Diagnostic(.cannotExport, "Metal has no doubles; use float", at: first?.place ?? source.place)
    }
}
