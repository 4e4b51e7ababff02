import ShaderCompiler

/// The real driver, but with a fault put into every shader of one stage that it is given.
package final class FaultyDriver: Backend {
    private let real: any Backend
    private let stage: ShaderStage
    private let fault: (ShaderSource) -> ShaderSource

    package init(
        _ real: any Backend, in stage: ShaderStage = .fragment, fault: @escaping (ShaderSource) -> ShaderSource
    ) {
        self.real = real
        self.stage = stage
        self.fault = fault
    }

    /// It reads one literal as other text.
    package convenience init(
        _ real: any Backend, in stage: ShaderStage = .fragment, reading literal: String, as wrong: String
    ) {
        self.init(real, in: stage) { source in
            var rewriter = Rewriter(source.tree)
            for node in source.tree.nodes(.literal) where node.text == literal && node.keyToken.isAuthors {
                rewriter.replace(node, with: wrong)
            }
            return source.rewritten { $0.edits = rewriter }
        }
    }

    package func load(_ program: Program, as id: ResourceID) throws {
        try real.load(
            Program(
                program.shaders.map { $0.source.stage == stage ? try ShaderCompiler.compile(fault($0.source)) : $0 }),
            as: id)
    }

    package var renderer: Renderer { real.renderer }
    package var capabilities: Capabilities { real.capabilities }
    package func createImage(_ id: ResourceID, layout: ImageLayout) throws { try real.createImage(id, layout: layout) }
    package func createBuffer(_ id: ResourceID, bytes: [UInt8]) throws { try real.createBuffer(id, bytes: bytes) }
    package func write(_ bytes: [UInt8], toBuffer buffer: ResourceID) { real.write(bytes, toBuffer: buffer) }
    package func release(_ id: ResourceID) { real.release(id) }
    package func fill(_ part: ImagePart, of image: ResourceID, with texel: Colour) {
        real.fill(part, of: image, with: texel)
    }
    package func clear(_ image: ResourceID, to colour: Colour) { real.clear(image, to: colour) }
    package func copy(_ source: ResourceID, to destination: ResourceID) { real.copy(source, to: destination) }
    package func write(_ picture: Picture, to image: ResourceID) { real.write(picture, to: image) }
    package func readImage(_ image: ResourceID) -> Picture { real.readImage(image) }
    package func readBuffer(_ buffer: ResourceID) -> [UInt8] { real.readBuffer(buffer) }
    package func execute(_ command: Command) throws { try real.execute(command) }
}
