import CGL
import JSON
import Pixels
import SceneModel

/// Which of GL's images become inputs and which become the scene's images, and what those start with.
extension FrameTranslator {
    func receive(image message: JSON) {
        let key: String = message.name("image")
        if let old = images[key] {
            if exchange(&old.expectsResend, with: false) { return }
            if old.isWritten {
                draft.approximate("\(old.name) as the program's own copy or upload left it, which no edit will reach")
            }
            retire(old)
        }
        // Most programs have one group of contexts, whose number says nothing.
        let stem: String =
            key.hasPrefix("window")
            ? (key.hasSuffix("-depth") ? "window-depth" : "window")
            : key.hasSuffix("-0") ? String(key.dropLast(2)) : key
        let image = CapturedImage(message, named: newName(like: stem), in: frame)
        image.followsFrame = key == window || key == window + "-depth"
        images[key] = image
    }

    /// Nil if nothing is attached there.
    func attachment(_ json: JSON?) throws -> Attachment? {
        guard let json, let key = json["image"]?.string else { return nil }
        guard let image = images[key], image.shape != nil, !image.levels.isEmpty else {
            throw Omission("draws into an image of a kind that no scene has")
        }
        let layer: Int? = json.flag("layered") || image.layers == 1 ? nil : json.int("layer")
        return Attachment(
            image: image, part: ImagePart(level: json.int("level") - image.firstLevel, layer: layer),
            state: GLState(json))
    }

    /// Makes it ready for a pass that draws into it, and returns its name in the scene. Any pending clear is left to the caller.
    func name(toDraw target: Attachment, convertsSRGB: Bool) throws -> String {
        let image: CapturedImage = target.image
        let name: String = try name(of: image, isUnconverted: !convertsSRGB)
        if !isCleared(target.part, of: image) { image.needsStart = true }
        if target.part.level > 0 { image.hasDrawnLevels = true }
        if let original = image.format.name {
            draft.approximate("targets of \(original) as \(image.format.stored.rawValue)")
        }
        if image.isMultisampled, image.samples != ImageLayout.samples {
            draft.approximate("\(image.samples) samples in a pixel as \(ImageLayout.samples)")
        }
        image.isWritten = true
        image.startName = image.startName ?? name
        return name
    }

    /// The same for a pass that reads all of it.
    func name(toRead image: CapturedImage, convertsSRGB: Bool = true) throws -> String {
        guard image.shape != nil else { throw Omission("draws that read a buffer texture or a multisampled array") }
        try flushClears(of: image)
        let name: String = try name(of: image, isUnconverted: !convertsSRGB)
        let parts = (0..<(image.ownLevels ?? 1)).flatMap { level in
            (0..<image.layers).map { ImagePart(level: level, layer: $0) }
        }
        if !image.needsStart, !parts.allSatisfy({ isCleared($0, of: image) }) { image.needsStart = true }
        image.isRead = true
        image.startName = image.startName ?? name
        return name
    }

    private func isCleared(_ part: ImagePart, of image: CapturedImage) -> Bool {
        image.clearedParts.contains(part) || image.clearedParts.contains(ImagePart(level: part.level))
    }

    private func name(of image: CapturedImage, isUnconverted wanted: Bool) throws -> String {
        func name(isUnconverted: Bool) -> String {
            if image === images[window], isUnconverted || image.format.stored != .srgba8 { return Graph.screen }
            return isUnconverted ? image.name + "-bytes" : image.name
        }
        let isUnconverted: Bool = wanted && image.format.stored == .srgba8
        let new: String = name(isUnconverted: isUnconverted)
        if isUnconverted != image.isUnconverted, image.startName != nil {
            guard image.shape == .flat, image.ownLevels == nil else {
                throw Omission("draws that use the layers or levels of an sRGB image both with and without conversion")
            }
            try flushClears(of: image)
            draft.passes.append(
                conversion(from: name(isUnconverted: image.isUnconverted), to: new, encodes: isUnconverted))
        }
        image.isUnconverted = isUnconverted
        image.usedNames.insert(new)
        return new
    }

    private func conversion(from source: String, to target: String, encodes: Bool) -> SceneDraft.Pass {
        let formula: String =
            encodes
            ? "mix(1.055 * pow(max(c, 0.0031308), vec3(1.0 / 2.4)) - 0.055, 12.92 * c, lessThanEqual(c, vec3(0.0031308)))"
            : "mix(pow((c + 0.055) / 1.055, vec3(2.4)), c / 12.92, lessThanEqual(c, vec3(0.04045)))"
        let name: String = encodes ? "to-srgb" : "from-srgb"
        let text = """
            #version 330
            uniform sampler2D image;
            out vec4 colour;
            void main() {
                colour = texelFetch(image, ivec2(gl_FragCoord.xy), 0);
                vec3 c = colour.rgb;
                colour.rgb = \(formula);
            }

            """
        let read: JSON = ["from": source, "filter": "nearest"]
        return SceneDraft.Pass(json: [
            "name": newName(like: name), "fragment": helper(name, text), "target": target,
            "reads": ["image": read] as JSON,
        ])
    }

    /// Leaves the window's picture in the screen. A window is opaque, whatever alpha it holds.
    func finish(window image: CapturedImage) throws {
        guard image.isWritten || !image.pendingClears.isEmpty else { return draft.earlierWindow = image.file }
        _ = try name(toRead: image, convertsSRGB: false)
        let isOpaque: Bool = !usesWindowAlpha && !image.needsStart && image.usedNames == [Graph.screen]
        guard !isOpaque else { return }
        var pass: SceneDraft.Pass = clearingPass(of: Graph.screen, colour: [0, 0, 0, 1])
        pass.json["writes_colour"] = "a".json
        pass.json["name"] = newName(like: "opaque").json
        // Where no later pass needs the alpha, doing this first leaves the program's own draw as the last.
        let comesFirst: Bool = !usesWindowAlpha && image.usedNames == [Graph.screen]
        draft.passes.insert(pass, at: comesFirst ? 0 : draft.passes.count)
    }

    /// Declares it in the scene, if any pass has used it.
    func retire(_ image: CapturedImage) {
        for name in image.usedNames.sorted() {
            let needsStart: Bool = image.needsStart && name == image.startName && !image.startsBlank
            let file: [UInt8]? = needsStart ? image.file : nil
            guard name != Graph.screen else {
                draft.isMultisampled = image.isMultisampled
                draft.earlierWindow = file
                continue
            }
            if needsStart, file == nil {
                let what: String = "the texels that \(image.name) had before the frame, which the driver would not give"
                if image.isWritten { draft.approximate("zeros for " + what) } else { draft.omit(what) }
            }
            // The window's images follow the size of the frame, and so can start with no file.
            let path: String? = file == nil || image.followsFrame ? nil : "images/\(name).ktx"
            if let path { draft.files[path] = file }
            declare(image, as: name, startingWith: path)
        }
    }

    private func declare(_ image: CapturedImage, as name: String, startingWith path: String?) {
        let shape: ImageShape = image.shape ?? .flat
        let format: TexelFormat = name.hasSuffix("-bytes") ? .rgba8 : image.format.stored
        let shapeName: String? = shape == .flat ? nil : shape.rawValue
        let isPlain: Bool = !format.isInteger && !image.isDepth && !image.isMultisampled
        if !image.isWritten, isPlain, path != nil {
            let input: JSON = [
                "file": path, "shape": shapeName, "upright": true, "srgb": format == .srgba8 ? true : nil,
            ]
            return draft.inputs.append((name, input))
        }
        let flat: [Int] = [image.size.width, shape.axes == 1 ? 1 : image.size.height]
        let size: [Int] = flat + (shape.hasDepth ? [image.layers / (shape.isCube ? 6 : 1)] : [])
        let json: JSON = [
            "format": format.rawValue, "shape": shapeName, "size": image.followsFrame ? nil : size,
            "levels": image.ownLevels,
            "multisample": image.isMultisampled ? true : nil, "file": path,
            // One that nothing is known of stays at zero, and may be read before it is drawn.
            "kept": path == nil && !image.isWritten ? true : nil,
        ]
        draft.images.append((name, json))
    }

    /// A viewport or a scissor. On the window it follows the size of the frame. Nil if it is the whole target.
    func box(_ sides: [Int], in target: Attachment) -> JSON? {
        let size: PixelSize = target.size
        guard sides.count == 4, sides != [0, 0, size.width, size.height] else { return nil }
        guard target.image.followsFrame else { return sides.json }
        return sides.enumerated().map { index, side -> JSON in
            let (name, length) = index.isMultiple(of: 2) ? ("width", size.width) : ("height", size.height)
            return side == 0 ? 0.json : side == length ? name.json : "round(\(side) * \(name) / \(length))".json
        }.json
    }

    /// The keys that say which level and layer a pass draws.
    func placement(of target: Attachment) -> JSON {
        ["level": target.part.level == 0 ? nil : target.part.level, "layer": target.part.layer]
    }
}
