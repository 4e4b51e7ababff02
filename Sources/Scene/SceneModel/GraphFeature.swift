/// Something that a graph may use, and that a player elsewhere may lack.
package enum GraphFeature: CaseIterable, Sendable {
    /// Volumes, and images of integers or of two channels.
    case unusualImages
    case storageImages, severalTargets, models, multisampling, depthLookups

    private static let usualFormats: Set<TexelFormat> = [.rgba8, .rgba16f, .rgba32f, .r32f, .srgba8, .depth]

    /// Its first use in a graph, worded as a plural. Nil if there is none.
    package func use(in graph: Graph) -> String? {
        switch self {
        case .unusualImages:
            let image = graph.images.first { $0.shape == .volume || !Self.usualFormats.contains($0.format) }
            return image.map { "\($0.shape.rawValue) \($0.format.rawValue) images, such as '\($0.name)'," }
        case .storageImages:
            return graph.passes.flatMap(\.images.values).min().map { "storage images, such as '\($0)'," }
        case .severalTargets:
            let pass = graph.passes.first { $0.drawing?.moreTargets.isEmpty == false }
            return pass.map { "passes with several targets, such as '\($0.name)'," }
        case .models:
            let attributes = graph.passes.compactMap { $0.program[.vertex] }.flatMap(\.interface.inputs).filter(
                \.isUsed)
            let areBasic = attributes.map(\.name).allSatisfy(Mesh.basicAttributes.contains)
            let drawsModel = graph.passes.contains(where: \.drawsModel)
            return drawsModel || !graph.derivedValues.isEmpty || !areBasic ? "models and their cameras" : nil
        case .multisampling: return graph.images.contains(where: \.isMultisampled) ? "multisampled images" : nil
        case .depthLookups:
            let read = graph.passes.flatMap(\.reads.values).compactMap { graph.image($0.source.name) }
            return read.contains { $0.format == .depth } ? "lookups in depth images" : nil
        }
    }
}
