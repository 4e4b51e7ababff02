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

    func checkSamples(of drawing: Drawing) throws {
        let target = try image(drawing.target)
        if let depth = try drawing.depthTarget.map(image), depth.isMultisampled != target.isMultisampled {
            throw Diagnostic(
                .unsupported,
                "'\(target.name)' and its depth image '\(depth.name)' must both be multisampled, or neither")
        }
        guard try drawing.targets.map(image).contains(where: \.isMultisampled) else { return }
        guard drawing.moreTargets.isEmpty, target.shape == .flat, !target.format.isInteger else {
            throw Diagnostic(
                .unsupported, "a multisampled image must be flat, hold no integers, and be its pass's only target")
        }
    }

    func checkTargets(of drawing: Drawing, written fragment: ShaderInterface) throws {
        guard drawing.targets.count <= Limits.colourTargets else {
            throw Diagnostic(.tooLarge, "a pass has at most \(Limits.colourTargets) targets")
        }
        guard Set(drawing.targets).count == drawing.targets.count, !drawing.moreTargets.contains(Graph.screen) else {
            throw Diagnostic(.badValue, "each target may be named once, and '\(Graph.screen)' only as the first")
        }
        for (location, name) in drawing.targets.enumerated() {
            let image = try image(name)
            if image.format == .depth { throw Diagnostic(.typeMismatch, "the target '\(name)' is a depth image") }
            if image.shape == .volume {
                throw Diagnostic(.unsupported, "passes cannot draw into '\(name)', a 3d image")
            }
            if image.format.isInteger, drawing.state.blend != .replace {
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
