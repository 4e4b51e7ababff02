import SceneLoading

/// Says where a session's threads draw. It is called only on the client's thread.
package protocol BackendFactory {
    /// Each thread makes its own back end from this, inside its context.
    var device: Device { get }
    /// Whether the client can show the render loop's GL textures. If not, frames are read back for it.
    var sharesTextures: Bool { get }

    func makeRenderContext() throws -> ThreadContext
    func makeJobContext() throws -> ThreadContext
}

/// What a thread needs around it in order to draw.
package struct ThreadContext {
    package typealias Enter = @Sendable (_ work: () throws -> Void) throws -> Void

    /// Called once, on the thread that draws.
    let enter: Enter
    /// Called on the client's thread, after the work has ended.
    let release: () -> Void

    package init(enter: @escaping Enter = { try $0() }, release: @escaping () -> Void = {}) {
        self.enter = enter
        self.release = release
    }
}

/// Draws with no display: on the CPU engine, or on a headless GL context for each thread.
package struct HeadlessBackends: BackendFactory {
    package let device: Device
    package let sharesTextures = false

    package init(_ device: Device) { self.device = device }

    package func makeRenderContext() -> ThreadContext { ThreadContext() }
    package func makeJobContext() -> ThreadContext { ThreadContext() }
}
