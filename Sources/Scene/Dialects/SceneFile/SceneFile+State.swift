import Diagnostics
import JSON
import Pixels
import SceneModel

/// A pass's targets and fixed-function state.
extension SceneFile {
    static let stateKeys: [String] = [
        "target", "level", "layer", "viewport", "scissor", "instances", "clear", "blend", "blend_colour", "cull",
        "front", "fill",
        "writes_colour", "depth", "stencil",
    ]

    /// All but its vertices.
    func drawing(_ json: JSON) throws -> Drawing {
        var drawing = Drawing()
        if let depth = json["depth"] { try readDepth(depth, into: &drawing) }
        let targets: [String] = try json["target"]?.asList().map { try $0.asString() } ?? [Graph.screen]
        guard let first = targets.first ?? drawing.depthTarget else {
            throw json.mistake("a pass with no target needs \"depth\"")
        }
        drawing.target = first
        drawing.moreTargets = Array(targets.dropFirst())
        drawing.level = try json["level"].map(expression) ?? 0
        drawing.layer = try json["layer"].map(expression)
        drawing.viewport = try json["viewport"].map(box)
        drawing.scissor = try json["scissor"].map(box)
        drawing.instances = try json["instances"].map(expression) ?? 1
        drawing.clear = try json["clear"].map(colour)
        let blends: [Blend] = try json["blend"]?.asList().map(blend) ?? []
        drawing.state.blend = blends.first ?? .replace
        drawing.state.moreBlends = Array(blends.dropFirst())
        drawing.state.blendColour = try json["blend_colour"].map(colour) ?? .zero
        drawing.state.cull = try json["cull"]?.asCase(.unknownCull) ?? DrawState.Cull.none
        drawing.state.front = try json["front"]?.asCase(.unknownChoice) ?? .anticlockwise
        drawing.state.fill = try json["fill"]?.asCase(.unknownChoice) ?? .solid
        if let writes = json["writes_colour"] {
            drawing.state.writesColour = writes.bool ?? true
            drawing.state.colourMasks = writes.bool == nil ? try writes.asList().map(mask) : []
        }
        if let stencil = json["stencil"] { try readStencil(stencil, into: &drawing) }
        return drawing
    }

    func colour(_ json: JSON) throws -> Colour {
        Colour(
            try placing(at: json.place) { try Parameter("colour", type: .vector(4)).parse(json.written) }.map(
                Float.init))
    }

    func box(_ json: JSON) throws -> [Expression] {
        guard case let sides = try expressions(json), sides.count == 4 else {
            throw json.mistake("this is [x, y, width, height]")
        }
        return sides
    }

    private func mask(_ json: JSON) throws -> UInt8 {
        guard case let letters = try json.asString(), letters.allSatisfy("rgba".contains) else {
            throw json.mistake("write true, false, or the channels, such as \"rgb\"")
        }
        return "rgba".enumerated().reduce(0) { $0 | (letters.contains($1.element) ? 1 << $1.offset : 0) }
    }

    private func blend(_ json: JSON) throws -> Blend {
        guard json.members != nil else { return try json.asChoice(.unknownBlend, among: Blend.named) }
        let keys: [String] = ["source", "destination", "equation"]
        func rule(_ json: JSON, like usual: Blend.Rule) throws -> Blend.Rule {
            try Blend.Rule(
                json["source"]?.asCase(.unknownBlend) ?? usual.source,
                json["destination"]?.asCase(.unknownBlend) ?? usual.destination,
                json["equation"]?.asCase(.unknownBlend) ?? usual.equation)
        }
        try json.allow(keys: keys + ["alpha"])
        try json["alpha"]?.allow(keys: keys)
        let colour: Blend.Rule = try rule(json, like: Blend.replace.forColour)
        return Blend(colour, alpha: try json["alpha"].map { try rule($0, like: colour) })
    }

    private func readDepth(_ json: JSON, into drawing: inout Drawing) throws {
        try json.allow(keys: ["image", "test", "write", "clear", "offset", "range", "clamp"])
        drawing.depthTarget = try json.required("image").asString()
        drawing.state.depthTest = try json["test"]?.asCase(.unknownTest) ?? .less
        drawing.state.writesDepth = try json["write"]?.asBool() ?? true
        drawing.state.clampsDepth = try json["clamp"]?.asBool() ?? false
        drawing.state.polygonOffset = SIMD2(try json["offset"]?.asNumbers(count: 2).map(Float.init) ?? [0, 0])
        drawing.state.depthRange = SIMD2(
            try json["range"]?.asNumbers(count: 2).map { Float(min(max($0, 0), 1)) } ?? [0, 1])
        drawing.clearsDepth = json["clear"] != nil
        drawing.clearedDepth = Float(try json.number("clear", in: 0...1, default: 1))
    }

    private func readStencil(_ json: JSON, into drawing: inout Drawing) throws {
        let keys: [String] = ["test", "write", "fail", "depth_fail", "read_mask", "write_mask"]
        func rule(_ json: JSON, like usual: DrawState.Stencil) throws -> DrawState.Stencil {
            var rule: DrawState.Stencil = usual
            rule.test = try json["test"]?.asCase(.unknownTest) ?? usual.test
            rule.write = try json["write"]?.asCase(.unknownStencilWrite) ?? usual.write
            rule.onFail = try json["fail"]?.asCase(.unknownStencilWrite) ?? usual.onFail
            rule.onDepthFail = try json["depth_fail"]?.asCase(.unknownStencilWrite) ?? usual.onDepthFail
            rule.readMask = try json["read_mask"].map { UInt8(try $0.asInt(in: 0...255)) } ?? usual.readMask
            rule.writeMask = try json["write_mask"].map { UInt8(try $0.asInt(in: 0...255)) } ?? usual.writeMask
            return rule
        }
        try json.allow(keys: keys + ["value", "clear", "back"])
        try json["back"]?.allow(keys: keys)
        guard drawing.depthTarget != nil else {
            throw json.mistake("the stencil lives in the depth image: add \"depth\"")
        }
        if let value = json["value"] {
            guard value.number.map({ UInt8(exactly: $0) != nil }) ?? true else {
                throw json.mistake("a stencil value is from 0 to 255")
            }
            drawing.stencilValue = try expression(value)
        }
        if let value = json["clear"] {
            guard drawing.clearsDepth else {
                throw value.mistake("the stencil is cleared with the depth: add \"clear\" to \"depth\"")
            }
            drawing.clearedStencil = UInt8(try value.asInt(in: 0...255))
        }
        drawing.state.stencil = try rule(json, like: DrawState.Stencil())
        drawing.state.backStencil = try json["back"].map { [front = drawing.state.stencil] in try rule($0, like: front)
        }
    }
}
