import Pixels

/// The checked description of host data that GLSL cannot make.
package protocol ProviderSource: Sendable {
    /// Sources with the same identity are the same, so a reload may keep a running provider.
    var identity: String { get }
    var columns: [BufferResource.Column] { get }
    var stride: Int { get }
    /// The numbers that expressions may use, as `buffer.name`.
    var valueNames: [String] { get }
    func makeProvider() -> any Provider
}

/// Fills one buffer.
package protocol Provider: AnyObject {
    /// The buffer as it should now be, or nil if that is what was last returned.
    func contents(parameters: [String: [Double]], size: PixelSize) throws -> ProvidedContents?
    func step(seconds: Double, parameters: [String: [Double]])
    func restart()
    /// `position` is in pixels of a frame of `size`, from the bottom left.
    func click(at position: SIMD2<Double>, size: PixelSize)
}

extension Provider {
    package func step(seconds: Double, parameters: [String: [Double]]) {}
    package func restart() {}
    package func click(at position: SIMD2<Double>, size: PixelSize) {}
}

package struct ProvidedContents: Sendable {
    package let bytes: [UInt8]
    package let values: [String: Double]

    package init<Element: BitwiseCopyable>(_ elements: [Element], values: [String: Double]) {
        (bytes, self.values) = (elements.withUnsafeBytes(Array.init), values)
    }
}

/// The running providers of one graph. It needs no back end, so that references can use it too.
package final class ProviderSet {
    package private(set) var contents: [String: ProvidedContents] = [:]
    private var running: [String: (identity: String, provider: any Provider)] = [:]
    private var unsent: Set<String> = []
    private let stepSeconds: Double

    package init(_ graph: Graph) {
        stepSeconds = 1 / (graph.stepRate ?? 60)
        for buffer in graph.buffers { running[buffer.name] = buffer.provider.map { ($0.identity, $0.makeProvider()) } }
    }

    package subscript(buffer: String) -> (any Provider)? { running[buffer]?.provider }

    package func restart() { for entry in running.values { entry.provider.restart() } }

    package func step(parameters: [String: [Double]]) {
        for entry in running.values { entry.provider.step(seconds: stepSeconds, parameters: parameters) }
    }

    /// Brings `contents` up to date, and returns the buffers that have changed since the last call.
    @discardableResult
    package func refresh(parameters: [String: [Double]], size: PixelSize) throws -> Set<String> {
        for (name, entry) in running {
            guard let new = try entry.provider.contents(parameters: parameters, size: size) else { continue }
            contents[name] = new
            unsent.insert(name)
        }
        return exchange(&unsent, with: [])
    }

    /// Stops every provider, and gives these contents from now on.
    func freeze(as frozen: [String: ProvidedContents]) {
        running = [:]
        contents = frozen
        unsent = Set(frozen.keys)
    }

    /// Takes over the providers whose description is unchanged. Returns whether that was all of them.
    func inherit(from old: ProviderSet) -> Bool {
        let same = running.keys.filter { old.running[$0]?.identity == running[$0]?.identity && old.contents[$0] != nil }
        for name in same { (running[name], contents[name]) = (old.running[name], old.contents[name]) }
        unsent.formUnion(same)
        return same.count == running.count
    }
}
