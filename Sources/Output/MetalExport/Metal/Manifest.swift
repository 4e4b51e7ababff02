import JSON
import SceneModel

/// The parts of manifest.json. States are spelt as the cases of Metal's enums are in Swift.
enum Manifest {
    static var vertices: JSON {
        let attributes = Mesh.basicAttributes.enumerated().map { index, name -> JSON in
            ["name": name, "attribute": index, "format": "float4", "offset": 16 * index]
        }
        return [
            "buffer": MetalProgram.vertexBuffer, "stride": 16 * Mesh.basicAttributes.count, "attributes": attributes,
        ]
    }

    static func pixelFormat(_ format: TexelFormat) -> String {
        switch format {
        case .rgba8: "rgba8Unorm"
        case .srgba8: "rgba8Unorm_srgb"
        case .rgba16f: "rgba16Float"
        case .rgba32f: "rgba32Float"
        case .r32f: "r32Float"
        case .depth: "depth32Float_stencil8"
        default: preconditionFailure("the format is not exportable")
        }
    }

    static func entry(for parameter: Parameter, value: [Double], track: SampledTrack?) -> JSON {
        let choices = parameter.choices.map { ["name": $0.name, "value": $0.value] as JSON }
        return [
            "name": parameter.name, "type": parameter.type.element.metalName, "count": parameter.type.arrayLength,
            "default": Array(value.prefix(parameter.type.components)), "min": parameter.range?.lowerBound,
            "max": parameter.hasUpperEnd ? parameter.range?.upperBound : nil,
            "choices": choices.isEmpty ? nil : choices,
            "summary": parameter.summary,
            "keyframes": track.map { ["start": $0.start, "rate": SampledTrack.rate, "values": $0.values] as JSON },
        ]
    }

    static func entry(for image: ImageResource) -> JSON {
        [
            "name": image.name, "shape": image.shape.rawValue, "format": pixelFormat(image.format),
            "width": entry(for: image.width), "height": entry(for: image.height), "kept": image.isKept,
        ]
    }

    static func entry(for pass: Pass, program: MetalProgram) -> JSON {
        let drawing = pass.drawing!
        let members = zip(program.uniforms.members, program.placements).map { member, placement -> JSON in
            let type = member.uniform.type
            let layout: JSON = [
                "name": member.name, "type": type.element.metalName, "offset": placement.offset,
                "count": type.arrayLength, "array_stride": placement.arrayStride,
                "column_stride": placement.columnStride,
            ]
            return layout.adding(entry(for: pass.uniforms[member.uniform.name]!, components: type.components))
        }
        let uniforms: JSON = ["buffer": MetalProgram.uniformBuffer, "bytes": program.uniformBytes, "members": members]
        return [
            "name": pass.name, "vertex": program.functions.first { $0.stage == .vertex }?.name,
            "fragment": program.functions.first { $0.stage == .fragment }?.name, "schedule": pass.schedule.rawValue,
            "condition": entry(for: pass.condition), "repeats": entry(for: pass.repeats), "target": drawing.target,
            "clear": drawing.clear.map { colour in colour.indices.map { Double(colour[$0]) } },
            "mesh": entry(for: drawing.geometry), "instances": entry(for: drawing.instances),
            // Flipping y turns GL's anticlockwise round.
            "front_facing": "clockwise", "cull": drawing.state.cull.rawValue,
            "writes_colour": drawing.state.writesColour, "blend": entry(for: drawing.state.blend),
            "depth_stencil": depthStencil(of: drawing), "uniforms": members.isEmpty ? nil : uniforms,
            "textures": program.samplers.enumerated().map { entry(for: pass.reads[$1]!, sampler: $1, index: $0) },
        ]
    }

    /// As a tree, so that an app needs no parser, and a parameter may share its name with a host value.
    private static func entry(for expression: Expression) -> JSON {
        switch expression {
        case .number(let number): number.json
        case .host(let value): value.rawValue.json
        case .parameter(let name, let component): ["parameter".json, name.json, component.json].json
        case .extent(let name, let axis): ["extent".json, name.json, axis.json].json
        case .channelBits(let name): ["bits", name].json
        case .provided: preconditionFailure("scenes with providers have been refused")
        case .apply(let operation, let operands): ([operation.rawValue.json] + operands.map { entry(for: $0) }).json
        }
    }

    private static func entry(for source: UniformSource, components: Int) -> JSON {
        switch source {
        case .parameter(let name): ["parameter": name]
        case .computed(let parts):
            ["values": (0..<components).map { $0 < parts.count ? entry(for: parts[$0]) : 0.json }]
        }
    }

    private static func entry(for geometry: Drawing.Geometry) -> JSON {
        switch geometry {
        case .grid(let columns, let rows): ["kind": "grid", "columns": entry(for: columns), "rows": entry(for: rows)]
        case .fullScreen: entry(for: Mesh.fullScreen, kind: "full-screen")
        case .cube: entry(for: Mesh.cube, kind: "cube")
        case .indexed, .listed: preconditionFailure("models and streams have been refused")
        }
    }

    private static func entry(for mesh: Mesh, kind: String) -> JSON {
        let vertices = mesh.vertices.map { vertex in
            Mesh.basicAttributes.indices.flatMap { attribute in (0..<4).map { Double(vertex[attribute][$0]) } }
        }
        return ["kind": kind, "vertices": vertices, "indices": mesh.indices.map { Int($0) }]
    }

    private static func entry(for blend: Blend) -> JSON? {
        guard blend != .replace else { return nil }
        return [
            "source_rgb": blend.forColour.source == .sourceAlpha ? "sourceAlpha" : "one",
            "source_alpha": blend == .sourceAlpha ? "sourceAlpha" : "one",
            "destination": blend == .add ? "one" : "oneMinusSourceAlpha",
        ]
    }

    private static func depthStencil(of drawing: Drawing) -> JSON? {
        guard let target = drawing.depthTarget else { return nil }
        let state = drawing.state
        return [
            "target": target, "depth_compare": compareFunction(state.depthTest), "writes_depth": state.writesDepth,
            "stencil_compare": compareFunction(state.stencil.test),
            "stencil_reference": entry(for: drawing.stencilValue),
            "stencil_pass": state.stencil.write == .increment ? "incrementClamp" : state.stencil.write.rawValue,
        ]
    }

    private static func compareFunction(_ test: DrawState.Test) -> String {
        switch test {
        case .lessOrEqual: "lessEqual"
        case .greaterOrEqual: "greaterEqual"
        case .notEqual: "notEqual"
        case .always, .never, .less, .equal, .greater: test.rawValue
        }
    }

    private static func entry(for read: Read, sampler: String, index: Int) -> JSON {
        let source: JSON =
            switch read.source {
            case .input(let name): ["input": name]
            case .thisFrame(let name): ["image": name, "frame": "this"]
            case .lastFrame(let name): ["image": name, "frame": "last"]
            }
        let address =
            switch read.sampling.wrap {
            case .clamp, .border: "clampToEdge"
            case .repeat: "repeat"
            case .mirror: "mirrorRepeat"
            }
        let sampling: JSON = [
            "filter": read.sampling.filter == .nearest ? "nearest" : "linear",
            "mip_filter": read.sampling.filter == .mipmap ? "linear" : "notMipmapped", "address": address,
        ]
        return (["name": Naming.authorsName(sampler), "index": index] as JSON).adding(source).adding(sampling)
    }
}
