import CGL

/// Sums the GPU's time for each pass, by timer queries.
package final class PassTimer {
    package typealias Entry = (pass: String, runs: Int, seconds: Double)

    /// Each query is a GL object, so they are not left to pile up.
    private static let mostQueries = 4096

    private var entries: [Entry] = []
    private var queries: [(pass: String, name: GLuint)] = []

    package init() {}

    /// Waits for the GPU, and returns what has run since the last call, in the order of first appearance.
    package func take() -> [Entry] {
        collect()
        return exchange(&entries, with: [])
    }

    /// A software renderer draws later, on other threads, and its queries miss that. It is timed by the clock.
    func time(_ pass: String, isSoftware: Bool, _ body: () throws -> Void) rethrows {
        if isSoftware {
            let seconds = try timed {
                try body()
                glFinish()
            }
            return add(seconds, to: pass)
        }
        if queries.count > Self.mostQueries { collect() }
        var name: GLuint = 0
        glGenQueries(1, &name)
        queries.append((pass, name))
        glBeginQuery(GLenum(GL_TIME_ELAPSED), name)
        defer { glEndQuery(GLenum(GL_TIME_ELAPSED)) }
        try body()
    }

    private func collect() {
        for (pass, name) in exchange(&queries, with: []) {
            var nanoseconds: GLuint64 = 0
            glGetQueryObjectui64v(name, GLenum(GL_QUERY_RESULT), &nanoseconds)
            glDeleteQueries(1, [name])
            add(Double(nanoseconds) / 1e9, to: pass)
        }
    }

    private func add(_ seconds: Double, to pass: String) {
        guard let index = entries.firstIndex(where: { $0.pass == pass }) else {
            return entries.append((pass, 1, seconds))
        }
        entries[index].runs += 1
        entries[index].seconds += seconds
    }
}
