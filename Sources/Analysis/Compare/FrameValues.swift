import CPUBackend
import Pixels
import SceneLoading
import SceneModel
import ShaderVM

/// What each variable holds where the source names it: at one pixel, and over a whole frame.
package struct FrameValues: Sendable {
    package struct Value: Sendable {
        package let site: ValueSite
        /// The last that it has at the pixel, and how many it has there. Nil if the pixel never gets to it.
        package let atPixel: (cells: [StepLog.Cell], count: Int)?
        package let extremes: [ValueSurvey.Extremes]
    }

    /// A larger image is surveyed on a grid.
    private static let mostPixels = 320 * 180

    /// From the top left.
    package let pixel: SIMD2<Int>
    package private(set) var isSampled = false
    private var atPixel: [ValueSite: (cells: [StepLog.Cell], count: Int)] = [:]
    private var extremes: [ValueSite: [ValueSurvey.Extremes]] = [:]

    package init(of scene: Scene, at timeline: Timeline, pixel: SIMD2<Int>, watcher: DrawWatcher? = nil) throws {
        self.pixel = pixel
        let frame = try CheckedFrame(of: scene.asWritten, at: timeline, watcher: watcher)
        let survey = ValueSurvey()
        for job in frame.jobs {
            let grid = Self.grid(over: job.size)
            isSampled = isSampled || grid != nil
            try job.addValues(at: grid, to: survey)
            let (x, y) = (
                pixel.x * job.size.width / timeline.size.width, pixel.y * job.size.height / timeline.size.height
            )
            guard (0..<job.size.width).contains(x), (0..<job.size.height).contains(y) else { continue }
            let log = try job.trace(pixel: job.size.index(x: x, fromTop: y), .everyStep)?.steps
            if let log, !log.isFull { atPixel.merge(log.values) { $1 } }
        }
        for job in frame.dispatches { try job.addValues(to: survey) }
        extremes = survey.extremes
    }

    /// With the edges, where extremes often lie. Nil for every pixel.
    private static func grid(over size: PixelSize) -> [Int]? {
        guard size.count > mostPixels else { return nil }
        let step = Int((Double(size.count) / Double(mostPixels)).squareRoot().rounded(.up))
        func places(_ count: Int) -> [Int] { Array(stride(from: 0, to: count - 1, by: step)) + [count - 1] }
        return places(size.height).flatMap { row in places(size.width).map { row * size.width + $0 } }
    }

    /// Of the name that begins at this byte. Where it is both read and written, what is written.
    package func value(in file: String, at offset: Int) -> Value? {
        let sites = extremes.keys.filter { $0.file == file && $0.offsets.contains(offset) }
        guard let site = sites.min(by: { ($0.isWrite ? 0 : 1, $0.name) < ($1.isWrite ? 0 : 1, $1.name) }) else {
            return nil
        }
        return Value(site: site, atPixel: atPixel[site], extremes: extremes[site]!)
    }
}

extension ValueType {
    /// A number that was never set, or whose value GLSL leaves undefined, is marked so.
    package func text(of cells: some Collection<StepLog.Cell>) -> String {
        guard cells.contains(where: \.isSet) else { return "unset" }
        let parts = cells.prefix(16).map { cell in
            !cell.isSet
                ? "unset" : scalar.text(of: cell.value, digits: 7) + (cell.undefinedBits == 0 ? "" : " (undefined)")
        }
        return text(joining: parts)
    }
}
