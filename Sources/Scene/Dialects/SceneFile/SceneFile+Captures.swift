import Diagnostics
import GLSLOrigins
import JSON
import Platform
import SceneModel

/// What a scene says of the program's frame that it was made from.
package struct CaptureRecord: Sendable {
    /// A replay matches if fewer of its pixels than this differ from the program's. Edges and filtering leave a few.
    package static let greatestShare: Double = 0.001

    /// What the frame did and the scene does not.
    package var missing: [String] = []
    /// The user's files that its shaders are read from.
    package var origins: Set<String> = []
    /// Every file that was looked at for that.
    package var consulted: Set<String> = []
    /// By the path of a shader's copy: its text as the origins now give it.
    package var texts: [String: [UInt8]] = [:]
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
            let counts: [Double] = ["differing", "pixels"].map { json["replay"]?[$0]?.number ?? 0 }
            if counts[0] > 0, counts[0] >= CaptureRecord.greatestShare * counts[1] {
                let message =
                    "\((100 * counts[0] / counts[1]).fixed(1))% of this scene's pixels differed from the program's frame, so what holds for it may not hold for that"
                importer.warn(.incompleteCapture, message, at: json.place)
            }
        }
        if importer.options.followsOrigins { try readOrigins(members(root["origins"])) }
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
            // So do the channels that an output lacks, which GL leaves undefined.
            let masks: [UInt8] = drawing.targets.indices.map { target in
                let output = fragment?.outputs.first { fragment?.location(ofOutput: $0.name) == target }
                return drawing.state.colourMask(of: target) & UInt8(1 << (output?.type.rows ?? 4) - 1)
            }
            if masks != drawing.targets.indices.map(drawing.state.colourMask) { drawing.state.colourMasks = masks }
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
        if sampler.isShadow {
            sampling.extras.comparison = .never
        } else {
            sampling.swizzle = [.zero, .zero, .zero, .one]
        }
        return Read(.thisFrame(image.name), sampling)
    }

    // MARK: Origins

    private func readOrigins(_ origins: [(key: String, value: JSON)]) throws {
        let listed: [(copy: SourceFile, excerpts: [Excerpt])] = try origins.map { name, list in
            (try text(named: JSON(.string(name), at: list.place)), try list.asArray().map(excerpt))
        }
        let files: [String: OriginFile] = Dictionary(grouping: listed.flatMap(\.excerpts), by: \.path).compactMapValues(
            file)
        var shaders: [(shader: StitchedShader, copy: SourceFile)] = []
        for (copy, excerpts) in listed {
            do {
                let shader = try StitchedShader(TracedShader(copy.bytes, from: excerpts)) { excerpt in
                    if let file = files[excerpt.path], isQuotable(file.path) || excerpt.isRecognisable(in: file) {
                        return file
                    }
                    // This is the same whether the file is there or not.
                    importer.warn(
                        .staleOrigin, "its shader is no longer found here, so the capture's copy is drawn",
                        at: SourcePlace(excerpt.path, line: excerpt.before.isEmpty ? 0 : excerpt.line))
                    return nil
                }
                shaders.append((shader, copy))
                importer.capture?.texts[copy.name] = shader.text
            } catch {
                let reason = Diagnostic(error)
                importer.warn(.staleOrigin, "the capture's copy is drawn, as " + reason.message, at: reason.place)
            }
        }
        let (sources, used) = StitchedShader.sources(of: shaders)
        for source in sources { importer.stitched[source.name] = source }
        for file in used { importer.capture?.origins.insert(importer.files.register(file).name) }
    }

    private func excerpt(_ json: JSON) throws -> Excerpt {
        try json.allow(keys: ["file", "was", "line", "before", "after"])
        for key in ["file", "was"] { try importer.capture?.consulted.insert(path(named: json.required(key))) }
        return try Excerpt(
            path: path(named: json.required("file")), text: text(named: json.required("was")).bytes,
            line: json["line"]?.asInt(in: 1...Limits.sourceBytes) ?? 1,
            before: json["before"]?.asArray().map { try $0.asString() } ?? [],
            after: json["after"]?.asArray().map { try $0.asString() } ?? [])
    }

    /// A capture may be a stranger's. So it gets a file from outside its project only if that is a shader, or holds one
    /// that the capture knows already. The excerpts are all of one file.
    private func file(of excerpts: [Excerpt]) -> OriginFile? {
        let path: String = excerpts[0].path
        guard let file = try? OriginFile(saved: importer.files.bytes(ofOrigin: path), path: path) else { return nil }
        return isQuotable(path) || excerpts.contains { $0.isPlainlyGLSL && $0.isRecognisable(in: file) } ? file : nil
    }

    private func isQuotable(_ path: String) -> Bool {
        importer.files.project.map { (try? $0.checkQuotable(path)) != nil } ?? true
    }
}
