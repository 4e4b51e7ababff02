import Diagnostics

/// Holds each use of an image to its format. GL leaves most such mistakes undefined, and reports none.
extension CheckedGraph {
    func checkStorageImages(of pass: Pass) throws {
        for declared in pass.program.images {
            let uniform = Naming.authorsName(declared.name)
            let image = try image(pass.images[declared.name] ?? uniform)
            func mismatch(_ wanted: String, _ found: String) -> Diagnostic {
                Diagnostic(
                    .typeMismatch, "storage image '\(uniform)' is \(wanted), but the image '\(image.name)' is \(found)")
            }
            guard declared.shape == image.shape else { throw mismatch(declared.shape.rawValue, image.shape.rawValue) }
            guard image.format != .depth, declared.format ?? image.format == image.format,
                declared.scalar == image.format.scalar
            else { throw mismatch(declared.format?.rawValue ?? "for \(declared.scalar)s", image.format.rawValue) }
            if let drawing = pass.drawing, drawing.targets.contains(image.name) {
                throw Diagnostic(
                    .unsupported, "'\(image.name)' cannot be both a target and a storage image of one pass")
            }
        }
    }

    func checkNumbers(of sampler: ShaderInterface.Sampler, reading source: Read.Source) throws {
        let held = graph.image(source.name)?.format.scalar ?? .float
        guard held != sampler.scalar else { return }
        throw Diagnostic(
            .typeMismatch,
            "sampler '\(Naming.authorsName(sampler.name))' reads \(sampler.scalar)s, but '\(source.name)' holds \(held)s"
        )
    }

    func check(_ read: Read, for sampler: ShaderInterface.Sampler) throws {
        let image: ImageResource? = graph.image(read.source.name)
        let isDepth: Bool = image?.format == .depth || graph.input(read.source.name)?.isDepth == true
        func refuse(_ reason: String) -> Diagnostic {
            Diagnostic(
                .typeMismatch,
                "sampler '\(Naming.authorsName(sampler.name))' cannot read '\(read.source.name)': " + reason)
        }
        let sampling: Sampling = read.sampling
        if sampler.isShadow, !isDepth { throw refuse("a shadow sampler takes a depth image") }
        if sampler.isShadow != (sampling.extras.comparison != nil) { throw refuse("only a shadow sampler compares") }
        if sampler.isMultisampled, image?.isMultisampled != true { throw refuse("it takes a multisampled image") }
        if sampler.scalar != .float, sampling.wraps.contains(.border) { throw refuse("integers can have no border") }
        if sampler.shape == .rectangle,
            sampling.filter == .mipmap || !sampling.wraps.allSatisfy({ $0 == .clamp || $0 == .border })
        {
            throw refuse("a rectangle has no mipmaps, and does not repeat")
        }
        if sampling.filter == .mipmap, isDepth || sampler.scalar != .float, image?.levels == nil {
            throw refuse("no mipmaps can be made of depths or integers")
        }
    }

    func checkSamples(of drawing: Drawing) throws {
        let target = try image(drawing.target)
        if let depth = try drawing.depthTarget.map(image), depth.isMultisampled != target.isMultisampled {
            throw Diagnostic(
                .unsupported,
                "'\(target.name)' and its depth image '\(depth.name)' must both be multisampled, or neither")
        }
        guard try drawing.targets.map(image).contains(where: \.isMultisampled) else { return }
        let targets: [ImageResource] = try drawing.targets.map(image)
        guard targets.allSatisfy({ $0.isMultisampled && $0.shape == .flat && !$0.format.isInteger && $0.levels == nil })
        else {
            throw Diagnostic(
                .unsupported,
                "a multisampled image must be flat, hold no integers, have one level, and share a pass only with its like"
            )
        }
    }

    func checkTargets(of drawing: Drawing, written fragment: ShaderInterface) throws {
        guard drawing.targets.count <= Limits.colourTargets else {
            throw Diagnostic(.tooLarge, "a pass has at most \(Limits.colourTargets) targets")
        }
        guard Set(drawing.targets).count == drawing.targets.count, !drawing.moreTargets.contains(Graph.screen) else {
            throw Diagnostic(.badValue, "each target may be named once, and '\(Graph.screen)' only as the first")
        }
        if drawing.state.blend.usesSecondOutput,
            !drawing.moreTargets.isEmpty || !fragment.outputs.contains(where: \.isSecondColour)
        {
            throw Diagnostic(
                .unbound, "a src1 factor needs one target, and an output with `layout(location = 0, index = 1)`")
        }
        for (location, name) in drawing.targets.enumerated() where !drawing.isDepthOnly {
            let image = try image(name)
            if image.format == .depth { throw Diagnostic(.typeMismatch, "the target '\(name)' is a depth image") }
            if image.format.isInteger, drawing.state.blend(of: location) != .replace {
                throw Diagnostic(.unsupported, "'\(name)' holds integers, which cannot be blended")
            }
            let output = fragment.outputs.first { output in
                fragment.location(ofOutput: output.name).map {
                    ($0..<$0 + (output.type.arrayLength ?? 1)).contains(location)
                } == true
            }
            if output == nil, !drawing.moreTargets.isEmpty {
                throw Diagnostic(.unbound, "no output has `layout(location = \(location))`, for the target '\(name)'")
            }
            if let output, output.type.scalar != image.format.scalar {
                throw Diagnostic(
                    .typeMismatch,
                    "the output '\(Naming.authorsName(output.name))' is a \(output.type), but '\(name)' is \(image.format.rawValue)"
                )
            }
        }
    }
}
