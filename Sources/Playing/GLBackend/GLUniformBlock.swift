import CGL
import SceneModel

/// The buffer of one uniform block, which is filled from uniforms' values at the offsets that the driver gives.
final class GLUniformBlock {
    private struct Member {
        let name: String
        let type: ValueType
        let offset: Int
        /// In bytes, from one element, column or row to the next.
        let arrayStride: Int, columnStride: Int, rowStride: Int
    }

    private let binding: GLuint
    private let members: [Member]
    private var buffer: GLuint = 0
    private var bytes: [UInt8]
    private var isFilled = false

    /// Nil if the driver has found no use for it.
    init?(_ block: String, of program: GLuint, members: [ShaderInterface.Variable], binding: Int) {
        func properties(_ names: [Int32], of index: GLuint, in list: Int32) -> [Int] {
            var values = [GLint](repeating: 0, count: names.count)
            let count = GLsizei(names.count)
            glGetProgramResourceiv(program, GLenum(list), index, count, names.map(GLenum.init), count, nil, &values)
            return values.map(Int.init)
        }
        let index = glGetProgramResourceIndex(program, GLenum(GL_UNIFORM_BLOCK), block)
        guard index != GL_INVALID_INDEX else { return nil }
        self.binding = GLuint(binding)
        bytes = Array(repeating: 0, count: properties([GL_BUFFER_DATA_SIZE], of: index, in: GL_UNIFORM_BLOCK)[0])
        self.members = members.compactMap { member in
            // The blocks of an array share their members' names.
            let name =
                member.name.hasPrefix(block + ".")
                ? Naming.variable(in: block) + member.name.dropFirst(block.count) : member.name
            let index = glGetProgramResourceIndex(program, GLenum(GL_UNIFORM), name)
            guard index != GL_INVALID_INDEX else { return nil }
            let found = properties(
                [GL_OFFSET, GL_ARRAY_STRIDE, GL_MATRIX_STRIDE, GL_IS_ROW_MAJOR], of: index, in: GL_UNIFORM)
            let (scalar, isRowMajor) = (member.type.scalar.bytes, found[3] != 0)
            return Member(
                name: member.name, type: member.type, offset: found[0], arrayStride: found[1],
                columnStride: isRowMajor ? scalar : found[2], rowStride: isRowMajor ? found[2] : scalar)
        }
        glUniformBlockBinding(program, index, self.binding)
        glCreateBuffers(1, &buffer)
    }

    func delete() { glDeleteBuffers(1, &buffer) }

    func bind(_ values: [String: [Double]]) {
        var new: [UInt8] = bytes
        new.withUnsafeMutableBytes { raw in
            for member in members { Self.store(values[member.name] ?? [], as: member, in: raw) }
        }
        // A new store spares a wait for the draws that still read the old one.
        if new != bytes || !isFilled { glNamedBufferData(buffer, new.count, new, GLenum(GL_STREAM_DRAW)) }
        (bytes, isFilled) = (new, true)
        glBindBufferBase(GLenum(GL_UNIFORM_BUFFER), binding, buffer)
    }

    private static func store(_ values: [Double], as member: Member, in raw: UnsafeMutableRawBufferPointer) {
        let type: ValueType = member.type
        for (index, value) in values.enumerated() {
            let (vector, row) = index.quotientAndRemainder(dividingBy: type.rows)
            let (element, column) = vector.quotientAndRemainder(dividingBy: type.columns)
            let offset: Int =
                member.offset + element * member.arrayStride + column * member.columnStride + row * member.rowStride
            guard offset + type.scalar.bytes <= raw.count else { continue }
            if type.scalar == .double {
                raw.storeBytes(of: value, toByteOffset: offset, as: Double.self)
            } else {
                raw.storeBytes(of: type.scalar.word(value), toByteOffset: offset, as: UInt32.self)
            }
        }
    }
}
