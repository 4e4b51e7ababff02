import CGL
import Diagnostics
import SceneModel

/// Finds out whether llvmpipe has cut a shader's loops short.
///
/// It allows a shader 65,535 turns in all, and from then on ends every loop after one. So each shader that has a loop
/// is given one more, of two turns, at its very end, and raises a flag in a buffer if that one ends early.
package final class LoopWatch {
    /// GL promises eight bindings. The last is left for this.
    private static let binding: GLuint = 7

    /// By program: a buffer that holds the flag, then the number 2, which the compiler must not know.
    private var flags: [ResourceID: (buffer: GLuint, place: SourcePlace)] = [:]
    private var cut: Set<SourcePlace> = []

    /// Complete once the programs have been released.
    package var warnings: [Diagnostic] {
        cut.sorted().map { place in
            Diagnostic(
                .driverLoopLimit,
                "llvmpipe ends a shader's loops after 65535 turns in all, and may have cut these short; "
                    + "draw with --backend cpu or a GPU, or let `compare` name the loop", at: place, severity: .warning)
        }
    }

    /// Nil if there is nothing to watch.
    func sources(watching program: Program, as id: ResourceID) -> [ShaderSource]? {
        let last = program.shaders[program.shaders.count - 1].source
        let hasLoop = [SyntaxKind.forLoop, .whileLoop, .doLoop].contains { !last.tree.nodes($0).isEmpty }
        guard hasLoop, program.blocks.count <= Self.binding else { return nil }
        var buffer: GLuint = 0
        glCreateBuffers(1, &buffer)
        glNamedBufferStorage(buffer, 8, [0, 2] as [Int32], 0)
        flags[id] = (buffer, last.place)
        let watched = last.rewritten(
            by: last.renamingMain(to: "ts_unwatched_main"),
            tail: """
                layout(std430, binding = \(Self.binding)) buffer ts_loop_watch { int ts_was_cut, ts_two; }; \
                void main() { ts_unwatched_main(); int turns = 0; while (turns < ts_two) turns++; \
                if (turns < ts_two) ts_was_cut = 1; }
                """)
        return program.shaders.dropLast().map(\.source) + [watched]
    }

    func bind(_ program: ResourceID) {
        if let flag = flags[program] { glBindBufferBase(GLenum(GL_SHADER_STORAGE_BUFFER), Self.binding, flag.buffer) }
    }

    func release(_ program: ResourceID) {
        guard let (buffer, place) = flags.removeValue(forKey: program) else { return }
        var wasCut: Int32 = 0
        glMemoryBarrier(GL_ALL_BARRIER_BITS)
        glGetNamedBufferSubData(buffer, 0, 4, &wasCut)
        glDeleteBuffers(1, [buffer])
        if wasCut != 0 { cut.insert(place) }
    }
}
