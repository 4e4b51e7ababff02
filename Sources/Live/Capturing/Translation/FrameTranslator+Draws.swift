import CGL
import Diagnostics
import GLSLOrigins
import JSON
import Platform
import SceneModel

/// Draws and dispatches.
extension FrameTranslator {
    func addDraw(_ message: JSON) throws {
        drawCount += 1
        let state = GLState(message)
        // Such a draw only fills buffers, and later draws get those as it left them.
        guard !state.isOn(GL_RASTERIZER_DISCARD) else { return }
        let program: LinkedProgram = try program(of: message)
        let vertices: JSON = try vertexKeys(of: message, program: program)
        let isCulled: Bool = state.isOn(GL_CULL_FACE) && state[GL_CULL_FACE_MODE] == GL_FRONT_AND_BACK
        if isCulled, message.constant("mode") >= GL_TRIANGLES { return }
        if state.numbers(GL_DEPTH_RANGE) ?? [0, 1] != [0, 1], program.mentions("gl_DepthRange") {
            draft.omit("the value of gl_DepthRange")
        }
        var pass: SceneDraft.Pass = try pass(running: program, message)
        guard let targets = try targetKeys(of: message, state: state) else { return }
        pass.json = pass.json.adding(vertices).adding(targets)
        draft.passes.append(pass)
    }

    func addDispatch(_ message: JSON) throws {
        drawCount += 1
        var pass: SceneDraft.Pass = try pass(running: program(of: message), message)
        pass.json["groups"] = message["groups"]
        draft.passes.append(pass)
    }

    private func program(of message: JSON) throws -> LinkedProgram {
        guard message["program"] != nil else {
            let isPipeline: Bool = GLState(message).isOn(GL_PROGRAM_PIPELINE_BINDING)
            throw Omission(
                isPipeline ? "draws with a program pipeline" : "fixed-function drawing (draws with no program)")
        }
        guard let program = frame.programs[message.int("program")],
            program.stages.contains(where: { !$0.shader.text.isEmpty })
        else { throw Omission("draws whose program came from a binary, and so has no source") }
        return program
    }

    private func pass(running program: LinkedProgram, _ message: JSON) throws -> SceneDraft.Pass {
        let shaders: JSON = try shaderKeys[message.int("program")] ?? shaderKeys(of: program)
        shaderKeys[message.int("program")] = shaders
        let main: String = shaders.members?.last?.value.string ?? ""
        var pass = SceneDraft.Pass(
            json: (["name": "draw \(drawCount): \(Path.stem(of: main))"] as JSON).adding(shaders))
        pass.json["outputs"] = program.outputs
        if message.int("draw_id") > 0, program.mentions("gl_DrawID") {
            pass.json["defines"] = ["gl_DrawID": message.int("draw_id"), "gl_DrawIDARB": message.int("draw_id")]
        }
        try bindUniforms(message.list("uniforms"), to: &pass)
        let blocks: SceneDraft.Members =
            message.list("blocks").map { ($0.name("name"), buffer(for: $0, isWritable: false).json) }
            + message.list("storage").map { ($0.name("name"), buffer(for: $0, isWritable: true).json) }
        pass.json["buffers"] = blocks.object
        return pass
    }

    private func bindUniforms(_ uniforms: [JSON], to pass: inout SceneDraft.Pass) throws {
        var (reads, stores): (SceneDraft.Members, SceneDraft.Members) = ([], [])
        for json in uniforms {
            let (name, element) = (json.name("name"), json["element"]?.whole)
            guard !name.hasPrefix("gl_DepthRange") else { continue }
            guard !name.hasPrefix("gl_") else {
                throw Omission("draws that read fixed-function state, such as \(name)")
            }
            guard let type = GLType.all[json.constant("type")] else {
                throw Omission("draws with uniforms such as \(name)")
            }
            let fullName: String = name + (element.map { "[\($0)]" } ?? "")
            if type.scalar == .image {
                stores.append((fullName, try storageImage(json).json))
            } else if type.target != 0 {
                if let read = try read(json, as: type) { reads.append((fullName, read)) }
            } else if element ?? 0 > 0, pass.uniforms.last?.name == name {
                pass.uniforms[pass.uniforms.count - 1].values += type.numbers(of: json.words("words"))
            } else {
                pass.uniforms.append(
                    .init(
                        name: name, type: element == nil ? type.glsl : nil,
                        values: type.numbers(of: json.words("words"))))
            }
        }
        pass.json["reads"] = reads.object
        pass.json["images"] = stores.object
    }

    private func storageImage(_ json: JSON) throws -> String {
        guard let image = images[json.name("image")], !image.levels.isEmpty, json.int("level") == 0,
            json.flag("layered") || image.layers == 1
        else { throw Omission("draws that store into one layer or a smaller level of an image") }
        let name: String = try name(toRead: image, convertsSRGB: false)
        image.isWritten = true
        return name
    }

    // MARK: Shaders

    private func shaderKeys(of program: LinkedProgram) throws -> JSON {
        let stages: [(kind: Int32, stage: ShaderStage, ending: String)] = [
            (GL_VERTEX_SHADER, .vertex, "vert"), (GL_TESS_CONTROL_SHADER, .tessControl, "tesc"),
            (GL_TESS_EVALUATION_SHADER, .tessEvaluation, "tese"), (GL_GEOMETRY_SHADER, .geometry, "geom"),
            (GL_FRAGMENT_SHADER, .fragment, "frag"), (GL_COMPUTE_SHADER, .compute, "comp"),
        ]
        if program.isES, ["mediump", "lowp"].contains(where: program.mentions) {
            draft.approximate("mediump in 32 bits, where some drivers take 16")
        }
        let members: SceneDraft.Members = stages.compactMap { kind, stage, ending in
            let units: [TracedShader] = program.stages.filter { $0.kind == kind }.map(\.shader)
            return units.isEmpty ? nil : (stage.rawValue, path(of: units, ending: ending, isES: program.isES).json)
        }
        guard members.contains(where: { $0.key == "vertex" || $0.key == "compute" }) else {
            throw Omission("fixed-function drawing (draws with no vertex shader)")
        }
        return JSON(.object(members))
    }

    /// Writes a copy of a stage's text, with the parts of the user's files that it came from.
    private func path(of units: [TracedShader], ending: String, isES: Bool) -> String {
        var text: [UInt8] = Array(units.map(\.text).joined(separator: [10]))
        if isES, text.firstRange(of: "#version".utf8) == nil { text = "#version 100\n".utf8 + text }
        let excerpts: [Excerpt] = units.flatMap(\.excerpts)
        let key: [UInt8] = text + excerpts.flatMap(\.path.utf8)
        if let known = shaderPaths[key] { return known }
        let longest: Excerpt? = excerpts.max { $0.text.count < $1.text.count }
        let stem: String =
            longest.map { Path.stem(of: $0.path).filter { $0.isLetter || $0.isNumber || "._-".contains($0) } } ?? ""
        let name: String =
            newName(like: "\(ending)/\(stem.isEmpty ? "shader" : stem)").dropFirst(ending.count + 1) + "." + ending
        let path: String = "shaders/" + name
        shaderPaths[key] = path
        draft.files[path] = text
        let origins: [JSON] = excerpts.enumerated().map { index, excerpt in
            let copy: String = "origins/\(name).\(index + 1).txt"
            draft.files[copy] = excerpt.text
            return [
                "file": excerpt.path, "was": copy, "line": excerpt.line == 1 ? nil : excerpt.line,
                "before": excerpt.before.isEmpty ? nil : excerpt.before,
                "after": excerpt.after.isEmpty ? nil : excerpt.after,
            ]
        }
        if !origins.isEmpty { draft.origins.append((path, origins.json)) }
        return path
    }
}

extension LinkedProgram {
    func mentions(_ word: String) -> Bool {
        stages.contains { $0.shader.mentions(word) || $0.shader.mentions(word + "ARB") }
    }
}
