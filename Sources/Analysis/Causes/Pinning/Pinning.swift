import Diagnostics
import SceneModel

/// The operations of a scene that may be written out, in rings around the amplifiers that have been found.
package struct Pinning {
    /// Operations of one kind in one function, which get one style.
    package struct Part {
        fileprivate let pins: [Pin]
        /// Whether it is a hash, which amplifies at every time and size.
        package let isHash: Bool

        package var place: SourcePlace { pins[0].site.node.place }
        package var count: Int { pins.count }
        /// Whether another style would write it in another way.
        package var hasStyles: Bool { [.arithmetic, .waves].contains(pins[0].category) }
    }

    /// The diff must stay readable, and the shader quick to compile.
    private static let mostInSlices = 60, mostInAll = 160

    private let context: FixContext
    /// The amplifiers' own statements; lookups; what feeds the amplifiers; and the rest. None is empty.
    package private(set) var rings: [[Part]] = []
    private var taken: Set<Spot> = []

    package init(around causes: [Cause], in passes: [Pass], context: FixContext) {
        self.context = context
        var hashes: [Pin] = []
        var near: [Pin] = []
        var feeding: [Pin] = []
        var all: [Pin] = []
        for pass in passes {
            let used: [String] = pass.program.samplers.filter(\.isUsed).map(\.name)
            for source in pass.program.shaders.map(\.source) where source.stage != .vertex {
                let pins: [Int: Pin] = pins(
                    of: source.model, samplings: pass.reads.filter { used.contains($0.key) }.mapValues(\.sampling))
                let slice = Slice(source.model)
                let own: [Cause] = causes.filter { $0.occurrence.source == source }
                let seeds: [SyntaxNode] = own.compactMap(\.node).map { source.tree[$0.id] }
                let hashSeeds: [SyntaxNode] =
                    causes.contains(where: \.isHash)
                    ? own.filter(\.isHash).compactMap(\.node).map { source.tree[$0.id] } + Self.hashes(in: source.model)
                    : []
                hashes += slice.nodes(feeding: hashSeeds, crossesCalls: false).compactMap { pins[$0.id] }.filter {
                    Self.isInHash($0, among: hashSeeds)
                }
                near += slice.nodes(feeding: hashSeeds + seeds, crossesCalls: false).compactMap { pins[$0.id] }
                feeding += slice.nodes(feeding: hashSeeds + seeds, crossesCalls: true).compactMap { pins[$0.id] }
                all += pins.sorted { $0.key < $1.key }.map(\.value)
            }
        }
        let areLookupsBlamed = causes.contains { $0.amplifier?.kind == .lookup }
        let lookups: [Pin] = all.filter { $0.category == .lookups }
        rings = [
            parts(of: hashes, isHash: true) + (areLookupsBlamed ? parts(of: lookups) : []),
            parts(of: near, atMost: Self.mostInSlices), parts(of: lookups),
            parts(of: feeding, atMost: Self.mostInSlices),
            parts(of: feeding + all, atMost: Self.mostInAll),
        ].filter { !$0.isEmpty }
    }

    /// By node.
    private func pins(of model: SemanticModel, samplings: [String: Sampling]) -> [Int: Pin] {
        let isConstant: [Bool] = model.constantExpressions()
        var pins: [Int: Pin] = [:]
        for function in model.tree.root.children(.function) where model.callGraph.isReachable(function) {
            guard !Helpers.haveWritten(function) else { continue }
            for node in function.descendants where !isConstant[node.id] && !Self.isPinnedAlready(node) {
                pins[node.id] = Pin(node, in: model, samplings: samplings, context: context)
            }
        }
        return pins
    }

    private static func isPinnedAlready(_ node: SyntaxNode) -> Bool {
        node.kind == .binary && node.parent?.kind == .call && node.parent?.text.hasPrefix("pinned") == true
    }

    /// One that no pixel of this frame shows is a hash all the same.
    private static func hashes(in model: SemanticModel) -> [SyntaxNode] {
        let shapes = HashShapes(model: model)
        return model.tree.nodes(.call).filter { shapes.isFraction($0) && shapes.scalesWave($0) }
    }

    private static func isInHash(_ pin: Pin, among seeds: [SyntaxNode]) -> Bool {
        let node: SyntaxNode = pin.site.node
        return seeds.contains { $0.subtree.contains(node.id) }
            || HashShapes(model: pin.site.model).isHashFunction(node.function)
    }

    /// Of those that no earlier ring has.
    private mutating func parts(of pins: [Pin], atMost most: Int = .max, isHash: Bool = false) -> [Part] {
        struct Group: Hashable {
            let function: Spot?
            let category: Pin.Category
        }
        var new: [Pin] = []
        for pin in pins where new.count < most && taken.insert(pin.spot).inserted { new.append(pin) }
        let groups: [Group] = new.map {
            Group(function: $0.site.node.function.map { Spot($0.keyToken.span) }, category: $0.category)
        }
        return groups.uniqued.map { group in
            Part(pins: zip(new, groups).filter { $1 == group }.map(\.0), isHash: isHash)
        }
    }

    package func fix(_ plan: [(part: Part, style: PinningStyle)]) -> Fix? {
        let savings: [PinningStyle.Saving] = context.hasIntegers ? [] : [.sineTable, .divisionTable]
        let styled: [(pin: Pin, style: PinningStyle)] = plan.flatMap { part, style in
            part.pins.map { ($0, style.saving(savings)) }
        }
        let fixes: [Fix] = Dictionary(grouping: styled, by: \.pin.spot.file).sorted { $0.key < $1.key }.compactMap {
            var writer = PinWriter($0.value)
            return writer.fix()
        }
        return fixes.isEmpty ? nil : Fix(joining: fixes)
    }
}
