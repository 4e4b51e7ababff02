import CGL
import Diagnostics
import SceneModel

/// Finds out whether llvmpipe has cut a shader's loops short.
///
/// It allows a shader 65,535 turns in all, and from then on ends every loop after one. So each shader that has a loop
/// is given one more, of two turns, wherever it ends, and raises a flag in a buffer if that one ends early.
final class LoopWatch {
    /// The buffer holds the flag, and then the number 2, which the compiler must not know. It stays mapped, so that
    /// looking at the flag does not wait for later frames.
    private struct Flag {
        let buffer: GLuint
        let isRaised: UnsafeMutablePointer<Int32>
        let place: SourcePlace
    }

    /// The last that the driver has. A program's own blocks count up from 0.
    private let binding: GLuint
    /// By program.
    private var flags: [ResourceID: Flag] = [:]
    /// Where a program that has been released was cut short.
    private var releasedCut: SourcePlace?

    init() {
        var count: GLint = 0
        glGetIntegerv(GLenum(GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS), &count)
        binding = GLuint(count - 1)
    }

    /// The same shader, raising the flag of the program `id`.
    func watching(_ source: ShaderSource, of id: ResourceID) -> ShaderSource {
        // A control shader may have a barrier only in `main` itself, which therefore cannot be wrapped.
        guard source.tree.allNodes.contains(where: \.kind.isLoop), source.stage != .tessControl else { return source }
        if flags[id] == nil { flags[id] = Self.makeFlag(at: source.place) }
        return source.rewritten { rewrite in
            rewrite.declare("layout(std430, binding = \(binding)) buffer ts_loop_watch { int ts_was_cut, ts_two; };")
            rewrite.declare(
                "void ts_check_loops() { int n = 0; while (n < ts_two) n++; if (n < ts_two) ts_was_cut = 1; }")
            for jump in rewrite.discards { rewrite.edits.replace(jump, with: "{ ts_check_loops(); discard; }") }
            rewrite.wrapMain(after: "ts_check_loops();")
        }
    }

    func bind(_ program: ResourceID) {
        if let flag = flags[program] { glBindBufferBase(GLenum(GL_SHADER_STORAGE_BUFFER), binding, flag.buffer) }
    }

    /// Throws if a draw that has finished since the last call was cut short.
    func check() throws {
        var places = [exchange(&releasedCut, with: nil)].compactMap(\.self)
        for flag in flags.values where flag.isRaised.pointee != 0 {
            flag.isRaised.pointee = 0
            places.append(flag.place)
        }
        guard let place = places.min() else { return }
        throw Diagnostic(
            .driverLoopLimit, "llvmpipe ends a shader's loops after 65535 turns in all, and has cut these short",
            at: place)
    }

    func release(_ program: ResourceID) {
        guard let flag = flags.removeValue(forKey: program) else { return }
        if flag.isRaised.pointee != 0 { releasedCut = flag.place }
        glDeleteBuffers(1, [flag.buffer])
    }

    private static func makeFlag(at place: SourcePlace) -> Flag? {
        let access = GLbitfield(GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT)
        var buffer: GLuint = 0
        glCreateBuffers(1, &buffer)
        glNamedBufferStorage(buffer, 8, [0, 2] as [Int32], access)
        return glMapNamedBufferRange(buffer, 0, 8, access).map {
            Flag(buffer: buffer, isRaised: $0.assumingMemoryBound(to: Int32.self), place: place)
        }
    }
}
