import Diagnostics
import Glibc
import SceneModel

/// glslViewer's less common uniforms.
struct PlainUniforms {
    /// These are parameters. Those of the camera start where they show something, if there is no model to frame.
    private static let defaults: [String: [Double]] = [
        "u_camera": [24, 30, 48], "u_light": [4, 10, 6], "u_lightColor": [1, 1, 1], "u_lightIntensity": [1],
        "u_cameraNearClip": [0.1], "u_cameraFarClip": [100], "u_cameraDistance": [5], "u_iblLuminance": [1],
        "u_pixelDensity": [1], "u_play": [1], "u_cameraAperture": [16], "u_cameraShutterSpeed": [0.008],
        "u_cameraSensitivity": [100], "u_cameraEv100": [14.9658], "u_cameraExposure": [2.60417e-5],
        "u_modelMatrix": identity, "u_viewMatrix": identity, "u_projectionMatrix": identity,
        "u_modelViewProjectionMatrix": identity,
    ]
    private static let identity: [Double] = (0..<16).map { $0 % 5 == 0 ? 1 : 0 }
    private static let unsupported = ["u_cameraChange", "u_resolutionChange", "u_tile"]
    /// After the name of a video.
    private static let unsupportedEndings = ["Time", "Fps", "Duration", "CurrentFrame", "TotalFrames"]

    let importer: Importer

    static func setDefaults(in graph: inout Graph) {
        // That of its camera's exposure.
        let known = graph.derivedValues.isEmpty ? defaults : defaults.merging(["u_iblLuminance": [0.78125]]) { $1 }
        for (index, parameter) in graph.parameters.enumerated() where parameter.defaultValue.allSatisfy({ $0 == 0 }) {
            if let value = known[parameter.name], value.count == parameter.type.components {
                graph.parameters[index].defaultValue = value
            }
        }
        if graph.derivedValues.isEmpty, graph.parameter(ImportOptions.cameraParameter)?.type == .vector(3) {
            graph.gestures.append(.orbit(position: ImportOptions.cameraParameter, target: nil, turn: nil))
        }
    }

    /// Nil for one that is to be a parameter.
    func source(of uniform: ShaderInterface.Variable, in pass: Pass) -> UniformSource? {
        switch uniform.name {
        case "u_view2d": return view2D()
        // Only the passes of a pyramid or a flood have values for these.
        case "u_pyramidDepth", "u_pyramidTotalDepth", "u_pyramidUpscaling", "u_floodIndex", "u_floodTotal":
            return .computed([])
        case "u_ssaoSamples": return .computed(Self.occlusionSamples.prefix(3 * 64).map(Expression.number))
        case "u_ssaoNoise": return .computed(Self.occlusionSamples.dropFirst(3 * 64).map(Expression.number))
        case let name:
            let isOfVideo = Self.unsupportedEndings.contains {
                name.hasSuffix($0) && pass.reads[String(name.dropLast($0.count))] != nil
            }
            if uniform.isUsed, isOfVideo || Self.unsupported.contains(name) {
                importer.warn(
                    .unsupported, "glslViewer sets '\(name)', and Twinshade does not; it is a parameter here",
                    at: importer.declarations[name]?.place)
            }
            return nil
        }
    }

    /// It takes a pixel to where it would be without the pointer's panning and zooming.
    private func view2D() -> UniformSource {
        if importer.graph.parameter("view_zoom") == nil {
            importer.graph.parameters += [
                Parameter("view_zoom", type: .float, default: [1]), Parameter("view_offset", type: .vector(2)),
            ]
            importer.graph.gestures.append(.panZoom(zoom: "view_zoom", offset: "view_offset"))
        }
        let scale = 1 / Expression.parameter("view_zoom", component: 0)
        let offset = [Expression](named: "view_offset", count: 2)
        return .computed([
            scale, 0, 0, 0, scale, 0, .host(.width) * offset[0], .host(.height) * (1 - offset[1] - scale), 1,
        ])
    }

    /// 64 points of a hemisphere, thicker near its centre, and then 16 level vectors. The random numbers are those of
    /// C++'s `minstd_rand0`, taken for z first, so that noise falls as it does in glslViewer.
    private static let occlusionSamples: [Double] = {
        var state = 1
        func random() -> Double {
            state = state * 16807 % 2_147_483_647
            return Double(state - 1) / 2_147_483_646
        }
        func level() -> [Double] { [2 * random() - 1, 2 * random() - 1].reversed() }
        let points = (0..<64).flatMap { index -> [Double] in
            let z = random()
            let point = level() + [z]
            let reach = 0.1 + 0.9 * pow(Double(index) / 64, 2)
            return point.map { $0 * reach / sqrt(point.reduce(0) { $0 + $1 * $1 }) }
        }
        return points + (0..<16).flatMap { _ in level() + [0] }
    }()
}
