import CGL
import SceneModel

/// Feeds a draw's streams to its vertex shader.
final class GLVertices {
    private struct Upload {
        weak var source: FixedBytes?
        let buffer: GLuint
    }

    private var array: GLuint = 0
    private var enabled: [GLuint] = []
    /// Each is kept for as long as anything holds its bytes.
    private var uploads: [ObjectIdentifier: Upload] = [:]
    /// When there are this many, those that nothing holds are deleted.
    private var nextSweep = 1

    init() { glCreateVertexArrays(1, &array) }

    func deleteUnused() {
        for (key, upload) in uploads where upload.source == nil {
            glDeleteBuffers(1, [upload.buffer])
            uploads[key] = nil
        }
        nextSweep = 2 * uploads.count + 1
    }

    /// `buffer` gives GL's name for one of the draw's buffers.
    func bind(_ draw: Command.Draw, to program: GLProgram, buffer: (ResourceID) -> GLuint) {
        func name(of stream: VertexStream) -> GLuint {
            switch stream.source {
            case .fixed(let bytes): uploaded(bytes)
            case .buffer(let name): buffer(draw.buffers[name]!)
            }
        }
        for location in enabled { glDisableVertexArrayAttrib(array, location) }
        enabled = []
        for (input, type, first) in program.attributes {
            guard let stream = draw.stream(for: input) else { continue }
            for column in 0..<type.locations {
                let location = first + GLuint(column)
                describe(stream, at: location, as: type.scalar)
                let offset: Int = stream.offset + column * stream.columnBytes
                glVertexArrayVertexBuffer(array, location, name(of: stream), offset, GLsizei(stream.stride))
                enabled.append(location)
            }
        }
        glVertexArrayElementBuffer(array, draw.range.indices.map(name) ?? 0)
        glBindVertexArray(array)
    }

    func draw(_ range: VertexRange, instances: Int) {
        if range.topology.isPatches { glPatchParameteri(GLenum(GL_PATCH_VERTICES), GLint(range.topology.corners)) }
        let (mode, count) = (GLenum(range.topology.mode), GLsizei(range.count))
        guard let indices = range.indices else {
            return glDrawArraysInstancedBaseInstance(
                mode, GLint(range.first), count, GLsizei(instances), GLuint(range.baseInstance))
        }
        setGL(GL_PRIMITIVE_RESTART_FIXED_INDEX, range.restarts)
        let start = UnsafeRawPointer(bitPattern: indices.offset + range.first * indices.stride)
        glDrawElementsInstancedBaseVertexBaseInstance(
            mode, count, GLenum(indices.number.type), start, GLsizei(instances), GLint(range.baseVertex),
            GLuint(range.baseInstance))
    }

    private func describe(_ stream: VertexStream, at location: GLuint, as scalar: ValueType.Scalar) {
        let (size, type) = (GLint(stream.size), GLenum(stream.number.type))
        switch scalar {
        case .float: glVertexArrayAttribFormat(array, location, size, type, stream.isNormalized ? 1 : 0, 0)
        case .double: glVertexArrayAttribLFormat(array, location, size, type, 0)
        default: glVertexArrayAttribIFormat(array, location, size, type, 0)
        }
        glVertexArrayAttribBinding(array, location, location)
        glVertexArrayBindingDivisor(array, location, GLuint(stream.divisor))
        glEnableVertexArrayAttrib(array, location)
    }

    private func uploaded(_ bytes: FixedBytes) -> GLuint {
        let key = ObjectIdentifier(bytes)
        if let known = uploads[key], known.source === bytes { return known.buffer }
        if uploads[key] != nil || uploads.count >= nextSweep { deleteUnused() }
        var buffer: GLuint = 0
        glCreateBuffers(1, &buffer)
        glNamedBufferData(buffer, bytes.count, bytes.make(), GLenum(GL_STATIC_DRAW))
        uploads[key] = Upload(source: bytes, buffer: buffer)
        return buffer
    }
}

extension VertexStream.Number {
    fileprivate var type: Int32 {
        switch self {
        case .float: GL_FLOAT
        case .half: GL_HALF_FLOAT
        case .double: GL_DOUBLE
        case .byte: GL_BYTE
        case .ubyte: GL_UNSIGNED_BYTE
        case .short: GL_SHORT
        case .ushort: GL_UNSIGNED_SHORT
        case .int: GL_INT
        case .uint: GL_UNSIGNED_INT
        case .packed: GL_INT_2_10_10_10_REV
        case .unsignedPacked: GL_UNSIGNED_INT_2_10_10_10_REV
        }
    }
}

extension Topology {
    fileprivate var mode: Int32 {
        switch self {
        case .points: GL_POINTS
        case .lines: GL_LINES
        case .lineStrip: GL_LINE_STRIP
        case .lineLoop: GL_LINE_LOOP
        case .triangles: GL_TRIANGLES
        case .triangleStrip: GL_TRIANGLE_STRIP
        case .triangleFan: GL_TRIANGLE_FAN
        case .linesAdjacency: GL_LINES_ADJACENCY
        case .lineStripAdjacency: GL_LINE_STRIP_ADJACENCY
        case .trianglesAdjacency: GL_TRIANGLES_ADJACENCY
        case .triangleStripAdjacency: GL_TRIANGLE_STRIP_ADJACENCY
        case .patches: GL_PATCHES
        }
    }
}
