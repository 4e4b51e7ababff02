import Diagnostics
import GLSLOrigins
import JSON
import Platform
import SceneModel

/// What a scene says of the program's frame that it was made from.
package struct CaptureRecord: Sendable {
    /// What the frame did and the scene does not.
    package var missing: [String] = []
    /// The user's files that its shaders are read from.
    package var origins: Set<String> = []
}

/// A captured frame binds names as GL does: a value that no shader wants is ignored, and what gets no value is zero.
extension SceneFile {
    func readCapture(_ root: JSON) throws {
        if let json = root["capture"] {
            try json.allow(keys: ["program", "frame", "renderer", "picture", "missing", "approximated", "replay"])
            importer.capture = CaptureRecord(missing: try json["missing"]?.asArray().map { try $0.asString() } ?? [])
            for part in importer.capture?.missing ?? [] {
                importer.warn(.incompleteCapture, "the capture lacks " + part, at: json.place)
            }
        }
        try readOrigins(members(root["origins"]))
    }

    func addCaptured(_ written: Pass) throws {
        var pass: Pass = written
        for uniform in pass.program.uniforms where pass.uniforms[uniform.name] == nil {
            let name: String = Naming.authorsName(uniform.name)
            let isParameter: Bool = importer.graph.parameter(name)?.type == uniform.type
            pass.uniforms[uniform.name] =
                isParameter ? .parameter(name) : .computed(uniform.initialValue?.map(Expression.number) ?? [])
        }
        for sampler in pass.program.samplers where sampler.isUsed && pass.reads[sampler.name] == nil {
            pass.reads[sampler.name] = black(for: sampler)
        }
        let inputs: [ShaderInterface.Variable] = pass.program[.vertex]?.interface.inputs ?? []
        let fragment: ShaderInterface? = pass.program[.fragment]?.interface
        let outputs: Int? = fragment?.outputs.compactMap { output in
            fragment?.location(ofOutput: output.name).map { $0 + (output.type.arrayLength ?? 1) }
        }.max()
        pass.changeDrawing { drawing in
            guard case .listed = drawing.geometry else { return }
            for input in inputs where drawing.attributes[input.name] == nil {
                let values: [Double] = (0..<input.type.components).map { $0 % input.type.rows == 3 ? 1 : 0 }
                drawing.attributes[input.name] = .constant(values, for: input.type)
            }
            // A target that no output goes to stays as it is.
            if drawing.clear == nil { drawing.moreTargets = Array(drawing.moreTargets.prefix((outputs ?? 1) - 1)) }
            if outputs == nil { drawing.state.writesColour = false }
        }
        try importer.add(pass) { _ in nil }
    }

    /// As a sampler reads with no texture.
    private func black(for sampler: ShaderInterface.Sampler) -> Read {
        let format: TexelFormat =
            sampler.isShadow ? .depth : sampler.scalar == .int ? .rgba8i : sampler.scalar == .uint ? .rgba8ui : .rgba8
        var image = ImageResource(
            "\(Naming.hostPrefix)no_\(sampler.shape.rawValue)_\(format.rawValue)\(sampler.isMultisampled ? "_ms" : "")",
            format: format, isKept: true)
        (image.width, image.height) = (1, 1)
        image.shape = sampler.shape
        image.isMultisampled = sampler.isMultisampled
        if importer.graph.image(image.name) == nil { importer.graph.images.append(image) }
        var sampling = Sampling(filter: .nearest)
        sampling.readsSamples = sampler.isMultisampled
        if sampler.isShadow { sampling.extras.comparison = .never } else { sampling.swizzle = [.zero, .zero, .zero, .one] }
        return Read(.thisFrame(image.name), sampling)
    }

    // MARK: Origins

    private func readOrigins(_ origins: [(key: String, value: JSON)]) throws {
        var known: [String: OriginFile?] = [:]
        var shaders: [(shader: StitchedShader, copy: SourceFile)] = []
        for (name, list) in origins {
            let copy: SourceFile = try text(named: JSON(.string(name), at: list.place))
            let excerpts: [Excerpt] = try list.asArray().map(excerpt)
            let files: [String: OriginFile] = Dictionary(
                excerpts.compactMap { usableFile(of: $0, known: &known, at: list.place).map { ($0.path, $0) } }
            ) { $1 }
            do {
                shaders.append((try StitchedShader(TracedShader(copy.bytes, from: excerpts)) { files[$0] }, copy))
            } catch {
                let reason = Diagnostic(error)
                importer.warn(.staleOrigin, "the capture's copy is drawn, as " + reason.message, at: reason.place)
            }
        }
        let (sources, files) = StitchedShader.sources(of: shaders)
        for source in sources { importer.stitched[source.name] = source }
        for file in files { importer.capture?.origins.insert(importer.files.register(file).name) }
    }

    private func excerpt(_ json: JSON) throws -> Excerpt {
        try json.allow(keys: ["file", "was", "line", "before", "after"])
        return try Excerpt(
            path: path(named: json.required("file")), text: text(named: json.required("was")).bytes,
            line: json["line"]?.asInt(in: 1...Limits.sourceBytes) ?? 1,
            before: json["before"]?.asArray().map { try $0.asString() } ?? [],
            after: json["after"]?.asArray().map { try $0.asString() } ?? [])
    }

    /// A capture may be a stranger's. So it gets a file from outside its project only if that is a shader, or holds a
    /// shader that the capture knows already. The warning is the same whether the file is there or not.
    private func usableFile(of excerpt: Excerpt, known: inout [String: OriginFile?], at place: SourcePlace?) -> OriginFile? {
        let path: String = excerpt.path
        if known[path] == nil {
            known[path] = .some(try? OriginFile(saved: importer.files.bytes(ofOrigin: path), path: path))
        }
        let isQuotable: Bool = (try? importer.files.project?.checkQuotable(path)) != nil || importer.files.project == nil
        if let file = known[path] ?? nil, isQuotable || excerpt.isRecognisable(in: file) { return file }
        importer.warn(
            .staleOrigin, "the capture's copy is drawn, as its shader cannot be read from \(path)",
            at: place.map { SourcePlace($0.file) })
        return nil
    }
}
