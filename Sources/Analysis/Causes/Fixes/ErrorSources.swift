import SceneModel

/// The calls in one file whose results differ between drivers by much more than a rounding. An amplifier that has no fix of
/// its own may be fed by them.
package struct ErrorSources {
    package enum Kind: CaseIterable, Sendable {
        /// Drivers filter with 8 bits, and estimate the mip level.
        case filter
        /// A sine is good to so many places, however small it is, and an arc sine to few.
        case trigonometry
        /// What an earlier frame has left, with all its errors.
        case feedback
    }

    private struct Call {
        let site: Site
        var filter: Sampling.Filter?

        var offset: Int { site.span.range.lowerBound }
    }

    /// Of the significand: one more than an 8-bit colour shows.
    private static let feedbackBits = 9

    package let kind: Kind
    /// In the order of the text.
    private let calls: [Call]

    /// One for each file of a pass. `filters` are its samplers', and `feedback` names those that read an earlier frame.
    package static func all(
        _ kind: Kind, in source: ShaderSource, filters: [String: Sampling.Filter], feedback: Set<String>,
        context: FixContext
    ) -> [ErrorSources] {
        guard context.hasIntegers else { return [] }
        let model = source.model
        // A sampler that is a function's parameter is known only if all that it may be are alike.
        let commonFilter = Set(filters.values).count == 1 ? filters.values.first : nil
        let calls = model.tree.nodes(.call).compactMap { node -> Call? in
            guard let function = node.function, model.callGraph.isReachable(function),
                node.keyToken.isAuthors,
                function.text != "textureBilinear", let site = Site(node, in: model, context: context)
            else { return nil }
            let first = node.argument(0)
            switch kind {
            case .filter:
                guard [.texture, .textureLod].contains(site.builtIn), let sampler = first,
                    model.type(of: sampler) == .opaque("sampler2D"), let filter = filters[sampler.text] ?? commonFilter
                else { return nil }
                return filter == .nearest ? nil : Call(site: site, filter: filter)
            case .trigonometry:
                let isWanted = [.sin, .cos, .asin, .acos].contains(site.builtIn)
                return isWanted && model.constants.components(of: first) == nil ? Call(site: site) : nil
            case .feedback:
                let isRounded = node.parent?.text == "roundedTo"
                return feedback.contains(first?.text ?? "") && site.type == .vector(4) && !isRounded
                    ? Call(site: site) : nil
            }
        }
        return Dictionary(grouping: calls, by: \.site.span.file.name).sorted { $0.key < $1.key }.map {
            ErrorSources(kind: kind, calls: $0.value.sorted { $0.offset < $1.offset })
        }
    }

    /// Where each call is spelt. The uses of a macro share one place.
    package var places: [Int] { Set(calls.map(\.offset)).sorted() }

    /// For the calls at some of those places.
    package func fix(at places: [Int]) -> Fix? {
        let chosen = calls.filter { places.contains($0.offset) }
        guard let first = chosen.first else { return nil }
        var helpers = Helpers(at: first.site)
        let edits = chosen.flatMap { call -> [TextEdit?] in
            let site = call.site
            switch kind {
            case .filter:
                let mipmapped = site.builtIn == .texture ? "textureMipmapped" : "textureTrilinear"
                let name = call.filter == .mipmap ? mipmapped : "textureLinear"
                return [helpers.add(name, standingFor: site).map(site.renaming)]
            case .trigonometry: return [helpers.add(site.node.text + "Precise", standingFor: site).map(site.renaming)]
            case .feedback:
                return site.surrounding(
                    site.node, helpers.addRounding(of: .vector(4)) + "(", ", \(Self.feedbackBits))", beside: site.node)
            }
        }
        return helpers.added(to: Fix(edits))
    }
}
