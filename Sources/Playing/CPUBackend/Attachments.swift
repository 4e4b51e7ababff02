import Pixels
import SceneModel
import ShaderVM

/// The levels that a draw changes.
struct Attachments {
    /// The targets in their order. The first is the depth image, if no colour is drawn.
    var targets: [CPUImage]
    /// Nil if it is the first target.
    var depth: CPUImage?

    /// Lets `body` draw through a framebuffer for each target. It grows the box, which is returned, around what it
    /// changes. There rows count through layers.
    mutating func draw(
        _ draw: Command.Draw, usesSamples: Bool, bindings: Bindings,
        _ body: ([Framebuffer], inout PixelBox) throws -> Void
    ) throws -> PixelBox {
        var box = PixelBox.empty
        var images: [CPUImage] = exchange(&targets, with: []) + [exchange(&depth, with: nil)].compactMap(\.self)
        let count: Int = images.count - (draw.depthTarget != nil && !draw.isDepthOnly ? 1 : 0)
        let tracksTaint: Bool = bindings.log != nil
        var memories: [Framebuffer.Memory] = []
        var wereClean: [Bool] = []
        for index in images.indices {
            wereClean.append(images[index].taints.isEmpty)
            memories.append(
                images[index].open(
                    layer: draw.face, usesSamples: usesSamples, tracksTaint: tracksTaint && index < count))
        }
        defer {
            for index in images.indices {
                let own: PixelBox =
                    images[index].layout.layers > 1 ? box : box.inFirstLayer(of: images[index].layout.size)
                images[index].close(changed: own, wasClean: wereClean[index], usesSamples: usesSamples)
            }
            if images.count > count { depth = images.removeLast() }
            targets = images
        }
        let depths = draw.depthTarget == nil ? nil : memories[images.count - 1].colours
        try body(
            (0..<count).map {
                Framebuffer(
                    $0, of: draw, layout: images[$0].layout, in: memories[$0], depths: $0 == 0 ? depths : nil,
                    bindings: bindings)
            }, &box)
        return box
    }

    /// Gives some pixels of a layer of the first target, and of the depth image, the values that they have in `before`.
    mutating func restore(_ pixels: [Int], inLayer layer: Int, from before: Attachments) {
        let start: Int = layer * targets[0].layout.size.count
        targets[0].restore(pixels.lazy.map { start + $0 }, from: before.targets[0])
        guard let original = before.depth else { return }
        let depthStart: Int = original.layout.layers > 1 ? start : 0
        depth?.restore(pixels.lazy.map { depthStart + $0 }, from: original)
    }
}

extension PixelBox {
    static let empty = PixelBox(columns: 0..<0, rows: 0..<0)

    /// For one that lies within a single layer.
    func inFirstLayer(of size: PixelSize) -> PixelBox {
        let bottom: Int = rows.lowerBound % size.height
        return PixelBox(columns: columns, rows: bottom..<bottom + rows.count)
    }
}

extension CPUImage {
    /// The pointers hold until this image is next used. One that nothing else holds is drawn on in place.
    fileprivate mutating func open(layer: Int, usesSamples: Bool, tracksTaint: Bool) -> Framebuffer.Memory {
        let start: Int = layout.layers > 1 ? layer * layout.size.count : 0
        func memory(_ colours: inout [Colour], _ taints: inout [ChannelTaints]) -> Framebuffer.Memory {
            if !tracksTaint {
                taints = []
            } else if taints.isEmpty {
                taints = Array(zeros: colours.count)
            }
            return Framebuffer.Memory(
                colours: colours.withUnsafeMutableBufferPointer { $0.baseAddress! + start },
                taints: tracksTaint ? taints.withUnsafeMutableBufferPointer { $0.baseAddress! + start } : nil)
        }
        noteChange()
        guard usesSamples else { return memory(&texels, &taints) }
        expand()
        return memory(&samples, &sampleTaints)
    }

    fileprivate mutating func close(changed box: PixelBox, wasClean: Bool, usesSamples: Bool) {
        if usesSamples { resolve(box) }
        guard !taints.isEmpty else { return }
        let suspects: [Range<Int>] =
            wasClean ? box.rows.map { box.pixels(inRow: $0, of: layout.size) } : [taints.indices]
        if !suspects.contains(where: { taints[$0].contains { $0.x | $0.y | $0.z | $0.w != 0 } }) {
            (taints, sampleTaints) = ([], [])
        }
    }
}
