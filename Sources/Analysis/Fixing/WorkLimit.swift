import SceneLoading
import SceneModel

/// How much more a search may draw and compile. It counts work and not time, so that the diff is the same on every machine.
struct WorkLimit {
    /// Its unit is about a second on two cores.
    private static let whole = 11.0
    private static let perScene = 0.05, perInlinedToken = 4e-6, perOperation = 1e-9
    /// An edit that makes the code longer seldom makes a frame dearer than this.
    private static let greatestGrowth = 3.0

    private let probes: Probes
    private let startingLength: Double
    private var left: Double = whole

    init(for scene: Scene, drawnAt probes: Probes) {
        self.probes = probes
        startingLength = scene.inlinedTokens
    }

    var isSpent: Bool { left <= 0 }

    /// Whether one compile of it would take a good part of all that is allowed.
    static func isTooLong(_ scene: Scene) -> Bool { scene.inlinedTokens * perInlinedToken > whole / 3 }

    mutating func charge(compiling scene: Scene, drawing frames: [Timeline]) {
        let length: Double = scene.inlinedTokens
        let work: Double =
            frames.map(probes.work).reduce(0, +) * min(Self.greatestGrowth, max(1, length / startingLength))
        left -= Self.perScene + length * Self.perInlinedToken + work * Self.perOperation
    }
}

extension Scene {
    /// The length of its passes with every call replaced by the function's body, which is what a compiler works on.
    fileprivate var inlinedTokens: Double {
        graph.passes.flatMap(\.program.shaders).map(\.source.model).reduce(1) { total, model in
            var lengths: [Int: Double] = [:]
            for function in model.tree.root.children(.function) {
                let callees: [SyntaxNode] = function.descendants.flatMap(model.callGraph.definitions(calledBy:))
                lengths[function.id] = callees.reduce(Double(function.tokenRange.count)) { $0 + (lengths[$1.id] ?? 0) }
            }
            return total + (model.tree.main.flatMap { lengths[$0.id] } ?? 0)
        }
    }
}
