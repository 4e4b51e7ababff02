import Diagnostics
import Pixels
import ShaderVM

/// Finds the atomic functions whose order changes a picture, by playing it in other orders. It remembers its answer.
final class OrderSearch {
    /// Plays the frame with an order for each pass.
    typealias Replay = (@escaping (_ pass: String) -> InvocationOrder) throws -> [Colour]

    private var known: [Finding]?

    /// `suspects` are the pixels that something which those functions returned has reached.
    func findings(
        among atomics: [HazardOccurrence], at suspects: [Int], of picture: Picture, tolerance: Float, replay: Replay
    ) throws -> [Finding] {
        if let known { return known }
        guard !suspects.isEmpty else { return [] }
        let colours = picture.colours
        func moved(byReordering passes: Set<String>) throws -> [Int] {
            do {
                let others = try [InvocationOrder.falling, .shuffled].map { order in
                    try replay { passes.contains($0) ? order : .rising }
                }
                return suspects.filter { pixel in others.contains { distance($0[pixel], colours[pixel]) > tolerance } }
            } catch let error as Diagnostic where error.code == .endlessLoop {
                // A work group waits for one that has not started.
                return suspects
            }
        }
        let passes = Set(atomics.map(\.pass))
        let all = try moved(byReordering: passes)
        var found: [Finding] = []
        for pass in passes.sorted() where passes.count > 1 && !all.isEmpty {
            let pixels = try moved(byReordering: [pass])
            if !pixels.isEmpty { found += Finding.order(of: atomics.filter { $0.pass == pass }, reaching: pixels) }
        }
        if found.isEmpty, !all.isEmpty { found = Finding.order(of: atomics, reaching: all) }
        known = found
        return found
    }
}
