import CGL
import Diagnostics
import SceneModel

/// A linked program and where its uniforms are.
struct GLProgram {
    let name: GLuint
    let source: Program
    /// In the order of their texture units.
    let samplers: [String]
    /// In the order of their image units.
    let storageImages: [String]
    private(set) var blocks: [(name: String, target: GLenum, binding: GLuint, leastBytes: Int)] = []
    private(set) var attributes: [(name: String, type: ValueType, location: GLuint)] = []
    private var uniformBlocks: [GLUniformBlock] = []
    private var uniforms: [(name: String, type: ValueType, location: GLint)] = []

    /// `rewritten` takes the place of the program's shaders, and declares what they do.
    init(_ program: Program, replacedBy rewritten: [ShaderSource]? = nil, capturesPositions: Bool = false) throws {
        source = program
        func prepare(_ name: GLuint) {
            if let colour = program[.fragment]?.interface.colourOutput {
                glBindFragDataLocation(name, 0, colour.name)
            }
            guard capturesPositions else { return }
            "gl_Position".withCString { glTransformFeedbackVaryings(name, 1, [$0], GLenum(GL_INTERLEAVED_ATTRIBS)) }
        }
        name = try DriverCompile.watching(program) {
            try Self.link(rewritten ?? program.shaders.map(\.source), prepare: prepare)
        }
        samplers = Set(program.samplers.filter(\.isUsed).map(\.name)).sorted()
        storageImages = Set(program.images.map(\.name)).sorted()
        for (unit, uniform) in Array(samplers.enumerated()) + storageImages.enumerated() {
            glProgramUniform1i(name, glGetUniformLocation(name, uniform), GLint(unit))
        }
        for block in program.blocks where !blocks.contains(where: { $0.name == block.name }) { bind(block) }
        uniforms = program.uniforms.map { ($0.name, $0.type, glGetUniformLocation(name, $0.name)) }.filter { $0.2 >= 0 }
        for input in program[.vertex]?.interface.inputs ?? [] {
            let location: GLint = glGetAttribLocation(name, input.name)
            if location >= 0 { attributes.append((input.name, input.type, GLuint(location))) }
        }
        for case (let block?, let members) in Dictionary(grouping: program.uniforms, by: \.block) {
            guard let made = GLUniformBlock(block, of: name, members: members, binding: uniformBlocks.count) else {
                continue
            }
            uniformBlocks.append(made)
        }
    }

    func delete() {
        glDeleteProgram(name)
        for block in uniformBlocks { block.delete() }
    }

    private mutating func bind(_ block: ShaderInterface.Block) {
        if let binding = block.counterBinding {
            return blocks.append(
                (block.name, GLenum(GL_ATOMIC_COUNTER_BUFFER), GLuint(binding), block.shape.leastBytes))
        }
        let index = glGetProgramResourceIndex(name, GLenum(GL_SHADER_STORAGE_BLOCK), block.name)
        guard index != GL_INVALID_INDEX else { return }
        let binding = GLuint(blocks.count { $0.target == GL_SHADER_STORAGE_BUFFER })
        glShaderStorageBlockBinding(name, index, binding)
        var bytes: GLint = 0
        glGetProgramResourceiv(
            name, GLenum(GL_SHADER_STORAGE_BLOCK), index, 1, [GLenum(GL_BUFFER_DATA_SIZE)], 1, nil, &bytes)
        blocks.append((block.name, GLenum(GL_SHADER_STORAGE_BUFFER), binding, Int(bytes)))
    }

    /// The program must be in use.
    func set(_ values: [String: [Double]]) {
        for block in uniformBlocks { block.bind(values) }
        for (name, type, location) in uniforms {
            guard let value = values[name] else { continue }
            let count = GLsizei(type.arrayLength ?? 1)
            let matrix = 3 * (type.columns - 2) + type.rows - 2
            switch type.scalar {
            case .float where type.columns > 1:
                [
                    glUniformMatrix2fv, glUniformMatrix2x3fv, glUniformMatrix2x4fv, glUniformMatrix3x2fv,
                    glUniformMatrix3fv,
                    glUniformMatrix3x4fv, glUniformMatrix4x2fv, glUniformMatrix4x3fv, glUniformMatrix4fv,
                ][matrix](location, count, 0, value.map(Float.init))
            case .double where type.columns > 1:
                [
                    glUniformMatrix2dv, glUniformMatrix2x3dv, glUniformMatrix2x4dv, glUniformMatrix3x2dv,
                    glUniformMatrix3dv,
                    glUniformMatrix3x4dv, glUniformMatrix4x2dv, glUniformMatrix4x3dv, glUniformMatrix4dv,
                ][matrix](location, count, 0, value)
            case .float:
                [glUniform1fv, glUniform2fv, glUniform3fv, glUniform4fv][type.rows - 1](
                    location, count, value.map(Float.init))
            case .double:
                [glUniform1dv, glUniform2dv, glUniform3dv, glUniform4dv][type.rows - 1](location, count, value)
            case .uint:
                [glUniform1uiv, glUniform2uiv, glUniform3uiv, glUniform4uiv][type.rows - 1](
                    location, count, value.map(type.scalar.word))
            case .int, .bool:
                let words = value.map { GLint(bitPattern: type.scalar.word($0)) }
                [glUniform1iv, glUniform2iv, glUniform3iv, glUniform4iv][type.rows - 1](location, count, words)
            }
        }
    }

    static func link(_ sources: [ShaderSource], prepare: (GLuint) -> Void) throws -> GLuint {
        let program = glCreateProgram()
        var status: GLint = 0
        var log = [CChar](repeating: 0, count: 4096)
        for source in sources.map(\.forDriver) {
            let shader = glCreateShader(GLenum(source.stage.kind))
            defer { glDeleteShader(shader) }
            source.text.withCString { glShaderSource(shader, 1, [$0], nil) }
            glCompileShader(shader)
            glAttachShader(program, shader)
            glGetShaderiv(shader, GLenum(GL_COMPILE_STATUS), &status)
            if status != 0 { continue }
            glGetShaderInfoLog(shader, GLsizei(log.count), nil, &log)
            glDeleteProgram(program)
            throw firstError(in: log, source: source)
        }
        prepare(program)
        glLinkProgram(program)
        glGetProgramiv(program, GLenum(GL_LINK_STATUS), &status)
        if status != 0 { return program }
        glGetProgramInfoLog(program, GLsizei(log.count), nil, &log)
        glDeleteProgram(program)
        throw firstError(in: log, source: sources[sources.count - 1])
    }

    private static func firstError(in log: [CChar], source: ShaderSource) -> Diagnostic {
        let text = String(decoding: log.prefix { $0 != 0 }.map(UInt8.init(truncatingIfNeeded:)), as: UTF8.self)
        let entry: DriverLog.Entry? = DriverLog.errors(in: text).first
        return Diagnostic(
            .driverCompile, "the driver refuses this shader: \(entry?.reason ?? "no reason given")",
            at: source.place(ofLine: entry?.line ?? 0))
    }
}

extension ShaderSource {
    private static let fetches = HelperLibrary([.samplers("fetch")], prefix: Naming.hostPrefix)

    /// Where its host does, `texelFetch` outside the image then gives zero. Exact shading has seen to that already.
    fileprivate var forDriver: ShaderSource {
        rewritten { rewrite in
            guard written?.zeroesOutsideFetches == true, !isExact else { return }
            for call in tree.nodes(.call) where model.builtIn(calledBy: call)?.level == .fetch {
                rewrite.redirect(call, to: Self.fetches, as: "texelFetchOrZero")
            }
        }
    }
}

extension ShaderStage {
    fileprivate var kind: Int32 {
        switch self {
        case .vertex: GL_VERTEX_SHADER
        case .tessControl: GL_TESS_CONTROL_SHADER
        case .tessEvaluation: GL_TESS_EVALUATION_SHADER
        case .geometry: GL_GEOMETRY_SHADER
        case .fragment: GL_FRAGMENT_SHADER
        case .compute: GL_COMPUTE_SHADER
        }
    }
}
