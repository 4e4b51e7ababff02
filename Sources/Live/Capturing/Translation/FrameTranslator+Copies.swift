import CGL
import JSON
import SceneModel

/// Blits, and copies from a framebuffer into a texture.
extension FrameTranslator {
    func addBlit(_ message: JSON) throws {
        let (state, mask) = (GLState(message), message.constant("mask"))
        let filter: String = message.constant("filter") == GL_LINEAR ? "linear" : "nearest"
        if let source = try attachment(message["source"]) {
            for case let target? in try message.list("targets").map(attachment) {
                try addPass(
                    copying: source, to: target, message, filter: filter, scissor: scissor(in: state, on: target),
                    convertsSRGB: message.convertsSRGB)
            }
        }
        if let source = try attachment(message["source_depth"]), let target = try attachment(message["depth"]) {
            try addPass(copying: source, to: target, message, scissor: scissor(in: state, on: target))
            if source.image.hasWrittenStencil, mask & GL_STENCIL_BUFFER_BIT != 0 {
                throw Omission("a blit of stencil values")
            }
        } else if mask & GL_STENCIL_BUFFER_BIT != 0 {
            throw Omission("a blit of stencil values")
        }
    }

    func addCopy(_ message: JSON) throws {
        guard let target = try attachment(message),
            let source = try attachment(message[target.image.isDepth ? "source_depth" : "source"])
        else { return }
        try addPass(copying: source, to: target, message, convertsSRGB: false)
    }

    private func addPass(
        copying source: Attachment, to target: Attachment, _ message: JSON, filter: String = "nearest",
        scissor: JSON? = nil,
        convertsSRGB: Bool = true
    ) throws {
        let corners: [Int] = message.words("corners").map { Int(Int32(bitPattern: $0)) }
        guard corners.count == 8 else { return }
        guard source.image.shape == .flat, source.part.level == 0 else {
            throw Omission("a copy from a layer or a mip level")
        }
        // A viewport cannot be mirrored, but the box that is read can.
        let axes: [(from: Int, length: Int, to: Int, span: Int)] = (0...1).map { axis in
            let (start, end, to, toEnd) = (corners[axis], corners[axis + 2], corners[axis + 4], corners[axis + 6])
            return to <= toEnd ? (start, end - start, to, toEnd - to) : (end, start - end, toEnd, to - toEnd)
        }
        let from: String = try name(toRead: source.image, convertsSRGB: convertsSRGB)
        let viewport: JSON? = box(axes.map(\.to) + axes.map(\.span), in: target)
        if viewport == nil, scissor == nil {
            target.image.clearedParts.insert(target.part)
            if !target.image.isDepth { target.image.pendingClears[target.part] = nil }
        }
        try flushClears(of: target.image)
        let to: String = try name(toDraw: target, convertsSRGB: convertsSRGB)
        let blit: JSON = [
            "from": from, "box": box(axes.map(\.from) + axes.map(\.length), in: source), "filter": filter,
        ]
        var json: JSON = ["name": newName(like: "blit"), "blit": blit, "viewport": viewport, "scissor": scissor]
        if target.image.isDepth {
            json = json.adding(["target": [JSON](), "depth": ["image": to] as JSON])
        } else {
            let copiesAlpha: Bool = keepsAlpha(target.image) && source.image.format.hasAlpha
            let isWhole: Bool = viewport == nil && scissor == nil
            json = json.adding([
                "target": to, "writes_colour": copiesAlpha ? nil : "rgb",
                "clear": !copiesAlpha && isWhole ? [0, 0, 0, 1] : nil,
            ])
        }
        draft.passes.append(SceneDraft.Pass(json: json.adding(placement(of: target))))
    }
}
