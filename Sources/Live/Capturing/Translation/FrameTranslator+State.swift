import CGL
import JSON
import SceneModel

/// A draw's targets and fixed-function state.
extension FrameTranslator {
    /// Nil if it has nowhere to draw.
    func targetKeys(of message: JSON, state: GLState) throws -> JSON? {
        var slots: [Attachment?] = try message.list("targets").map(attachment)
        while case .some(nil) = slots.last { slots.removeLast() }
        let targets: [Attachment] = slots.compactMap(\.self)
        let (depth, stencil) = (try attachment(message["depth"]), try attachment(message["stencil"]))
        let testsDepth: Bool = depth != nil && state.isOn(GL_DEPTH_TEST)
        let testsStencil: Bool = stencil != nil && state.isOn(GL_STENCIL_TEST)
        // These reach gl_FragCoord and clipping, with or without a test.
        let mapsDepths: Bool = state.numbers(GL_DEPTH_RANGE) ?? [0, 1] != [0, 1] || state.isOn(GL_DEPTH_CLAMP)
        let depths: Attachment? = testsDepth || testsStencil || mapsDepths ? depth ?? stencil : nil
        if mapsDepths, depths == nil { draft.omit("glDepthRange or depth clamping with no depth buffer") }
        guard let first = targets.first ?? depths else { return nil }
        guard targets.allSatisfy({ $0.part == first.part }) else {
            throw Omission("draws into several layers or levels at once")
        }
        noteUnusualState(state, mode: message.constant("mode"), isES: message.flag("es"), on: first)

        let clear: [Double]? = try slots.count == targets.count ? takeClear(of: targets) : nil
        for target in targets { try flushClears(of: target.image) }
        let names: [String] = try slots.map { slot in
            try slot.map { try name(toDraw: $0, convertsSRGB: message.convertsSRGB) } ?? spareTarget(like: first)
        }
        let blends: [JSON] = try slots.map { try $0.map(blend) ?? "replace".json }
        let masks: [String] = slots.map { $0.map(channels) ?? "" }
        let usesConstant: Bool = blends.contains { $0.compactText.contains("constant") }
        let keys: JSON = [
            "target": names.count == 1 ? names[0].json : names.json, "clear": clear,
            "viewport": box((state.numbers(GL_VIEWPORT) ?? []).map { Int($0) }, in: first),
            "scissor": scissor(in: state, on: first),
            "cull": state.isOn(GL_CULL_FACE) ? (state[GL_CULL_FACE_MODE] == GL_FRONT ? "front" : "back") : nil,
            "front": state[GL_FRONT_FACE] == GL_CW ? "clockwise" : nil,
            "fill": state[GL_POLYGON_MODE].flatMap { [GL_LINE: "lines", GL_POINT: "points"][$0] },
            "blend": blends.allSatisfy { $0.string == "replace" } ? nil : blends.count == 1 ? blends[0] : blends.json,
            "blend_colour": usesConstant ? state.numbers(GL_BLEND_COLOR) : nil,
            "writes_colour": masks.allSatisfy { $0 == "rgba" } ? nil : masks.count == 1 ? masks[0].json : masks.json,
        ]
        let more: JSON? = try depths.map {
            try depthKeys(of: $0, beside: first, state: state, testsDepth: testsDepth, testsStencil: testsStencil)
        }
        return keys.adding(placement(of: first)).adding(more)
    }

    func scissor(in state: GLState, on target: Attachment) -> JSON? {
        guard state.isOn(GL_SCISSOR_TEST), let sides = state.numbers(GL_SCISSOR_BOX), sides.count == 4 else {
            return nil
        }
        let given = PixelBox(
            columns: Int(sides[0])..<Int(sides[0] + max(0, sides[2])),
            rows: Int(sides[1])..<Int(sides[1] + max(0, sides[3])))
        let inside: PixelBox = given.clamped(to: PixelBox(target.size))
        return box(
            [inside.columns.lowerBound, inside.rows.lowerBound, inside.columns.count, inside.rows.count], in: target)
    }

    /// If not, its alpha stays 1 in the scene.
    func keepsAlpha(_ image: CapturedImage) -> Bool {
        image.format.hasAlpha && (image !== images[window] || usesWindowAlpha)
    }

    /// Those that a draw writes.
    func channels(of target: Attachment) -> String {
        target.state.channels.filter { $0 != "a" || keepsAlpha(target.image) }
    }

    /// For an output that GL sends nowhere.
    private func spareTarget(like target: Attachment) -> String {
        let name: String = newName(like: "nowhere")
        let size: [Int]? = target.image.followsFrame ? nil : [target.size.width, target.size.height]
        draft.images.append((name, ["size": size, "multisample": target.image.isMultisampled ? true : nil]))
        return name
    }

    private func noteUnusualState(_ state: GLState, mode: Int32, isES: Bool, on target: Attachment) {
        for unusual in UnusualState.all where state.number(unusual.name).map({ $0 != Double(unusual.usual) }) == true {
            let applies: Bool =
                switch unusual.scope {
                case .everything: true
                case .lines: (GL_LINES...GL_LINE_STRIP).contains(mode) || state[GL_POLYGON_MODE] == GL_LINE
                case .points: mode == GL_POINTS
                case .sizedPoints: mode == GL_POINTS && !isES && !state.isOn(GL_PROGRAM_POINT_SIZE)
                case .multisampling: target.image.isMultisampled
                }
            if applies { draft.omit(unusual.title) }
        }
    }

    // MARK: Blending

    private func blend(of target: Attachment) throws -> JSON {
        let state: GLState = target.state
        guard state.isOn(GL_BLEND), !target.image.format.stored.isInteger else { return "replace".json }
        func factor(_ name: Int32) throws -> Blend.Factor {
            guard let factor = Blend.Factor.allCases.first(where: { $0.name == GLenum(state[name] ?? 0) }) else {
                throw Omission("draws with an unknown blend factor")
            }
            guard !target.image.format.hasAlpha else { return factor }
            return [.destinationAlpha: .one, .oneMinusDestinationAlpha: .zero][factor] ?? factor
        }
        func rule(_ source: Int32, _ destination: Int32, _ equation: Int32) throws -> Blend.Rule {
            guard
                let equation = Blend.Equation.allCases.first(where: {
                    $0.name == GLenum(state[equation] ?? GL_FUNC_ADD)
                })
            else { throw Omission("draws with an advanced blend equation") }
            return try Blend.Rule(factor(source), factor(destination), equation)
        }
        func keys(_ rule: Blend.Rule) -> JSON {
            [
                "source": rule.source.rawValue, "destination": rule.destination.rawValue,
                "equation": rule.equation.rawValue,
            ]
        }
        let blend = try Blend(
            rule(GL_BLEND_SRC_RGB, GL_BLEND_DST_RGB, GL_BLEND_EQUATION_RGB),
            alpha: rule(GL_BLEND_SRC_ALPHA, GL_BLEND_DST_ALPHA, GL_BLEND_EQUATION_ALPHA))
        return blend.name?.json
            ?? keys(blend.forColour).adding(["alpha": blend.forAlpha == blend.forColour ? nil : keys(blend.forAlpha)])
    }

    // MARK: Depth and stencil

    private func depthKeys(
        of depths: Attachment, beside first: Attachment, state: GLState, testsDepth: Bool, testsStencil: Bool
    )
        throws -> JSON
    {
        let depths: Attachment = try fitted(depths, to: first)
        let clear: CapturedImage.Clear? = try takeClear(ofDepths: depths)
        let switches: [Int32: Int32] = [GL_LINE: GL_POLYGON_OFFSET_LINE, GL_POINT: GL_POLYGON_OFFSET_POINT]
        let isOffset: Bool = state.isOn(state[GL_POLYGON_MODE].flatMap { switches[$0] } ?? GL_POLYGON_OFFSET_FILL)
        let depth: JSON = [
            "image": try name(toDraw: depths, convertsSRGB: true),
            "test": testsDepth ? state.test(GL_DEPTH_FUNC) : "always",
            "write": testsDepth && state.isOn(GL_DEPTH_WRITEMASK) ? nil : false, "clear": clear?.depth,
            "offset": isOffset
                ? [GL_POLYGON_OFFSET_FACTOR, GL_POLYGON_OFFSET_UNITS].map { state.numbers($0)?.first ?? 0 } : nil,
            "range": state.numbers(GL_DEPTH_RANGE).flatMap { $0 == [0, 1] ? nil : $0 },
            "clamp": state.isOn(GL_DEPTH_CLAMP) ? true : nil,
        ]
        var stencil: JSON? = testsStencil ? stencilKeys(in: state) : nil
        if let value = clear?.stencil, value != 0 { stencil = (stencil ?? [:]).adding(["clear": value]) }
        if stencil != nil { depths.image.hasWrittenStencil = true }
        return ["depth": depth, "stencil": stencil]
    }

    /// GL lets a depth image be larger than its target, or serve any of its levels. A scene then gets one of the target's
    /// own size, which will do if it has just been cleared.
    private func fitted(_ depths: Attachment, to target: Attachment) throws -> Attachment {
        guard depths.image.size != target.image.size || depths.part.level != target.part.level else { return depths }
        let key: String = "\(depths.image.name)-for-\(target.image.name)"
        if images[key] == nil {
            let levels: [JSON] = target.image.levels.map { ["size": [$0.size.width, $0.size.height, 1]] }
            receive(image: [
                "image": key, "format": Int(GL_DEPTH24_STENCIL8), "samples": depths.image.samples, "levels": levels,
                "blank": true,
            ])
        }
        let fitted = Attachment(image: images[key]!, part: ImagePart(level: target.part.level), state: GLState(nil))
        if let clear = depths.image.pendingClears[depths.part] {
            fitted.image.pendingClears[fitted.part] = clear
            try flushClears(of: depths.image)
        } else if !fitted.image.isWritten {
            draft.omit("the depths that \(depths.image.name) holds for targets of another size")
        }
        return fitted
    }

    private func stencilKeys(in state: GLState) -> JSON {
        func face(_ names: [Int32]) -> JSON {
            func operation(_ name: Int32) -> String? {
                DrawState.StencilWrite.allCases.first { $0.operation == GLenum(state[name] ?? GL_KEEP) }?.rawValue
            }
            return [
                "test": state.test(names[0]), "read_mask": state.mask(names[1]), "write_mask": state.mask(names[2]),
                "fail": operation(names[3]), "depth_fail": operation(names[4]), "write": operation(names[5]),
            ]
        }
        let front: JSON = face([
            GL_STENCIL_FUNC, GL_STENCIL_VALUE_MASK, GL_STENCIL_WRITEMASK, GL_STENCIL_FAIL, GL_STENCIL_PASS_DEPTH_FAIL,
            GL_STENCIL_PASS_DEPTH_PASS,
        ])
        let back: JSON = face([
            GL_STENCIL_BACK_FUNC, GL_STENCIL_BACK_VALUE_MASK, GL_STENCIL_BACK_WRITEMASK, GL_STENCIL_BACK_FAIL,
            GL_STENCIL_BACK_PASS_DEPTH_FAIL, GL_STENCIL_BACK_PASS_DEPTH_PASS,
        ])
        if state[GL_STENCIL_REF] != state[GL_STENCIL_BACK_REF] {
            draft.omit("a stencil value of their own for back faces")
        }
        return front.adding([
            "value": min(max(Int(state[GL_STENCIL_REF] ?? 0), 0), 255),
            "back": back.compactText == front.compactText ? nil : back,
        ])
    }
}

extension GLState {
    /// Of a target: those that its mask lets through.
    var channels: String {
        String(zip("rgba", numbers(GL_COLOR_WRITEMASK) ?? [1, 1, 1, 1]).filter { $1 != 0 }.map(\.0))
    }
    var stencilWriteMask: Int { mask(GL_STENCIL_WRITEMASK) }

    var blendsByDestinationAlpha: Bool {
        let factors: [Int32?] = [GL_DST_ALPHA, GL_ONE_MINUS_DST_ALPHA, GL_SRC_ALPHA_SATURATE]
        return isOn(GL_BLEND) && [GL_BLEND_SRC_RGB, GL_BLEND_DST_RGB].contains { factors.contains(self[$0]) }
    }

    func test(_ name: Int32) -> String? {
        DrawState.Test.allCases.first { $0.function == GLenum(self[name] ?? GL_ALWAYS) }?.rawValue
    }

    fileprivate func mask(_ name: Int32) -> Int { Int(self[name] ?? -1) & 255 }
}
