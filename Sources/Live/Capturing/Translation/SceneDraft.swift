import Diagnostics
import JSON
import Pixels
import SceneModel

/// A scene that is being put together from a frame: the parts of its scene.json, and its other files.
struct SceneDraft {
    typealias Members = [(key: String, value: JSON)]

    struct Pass {
        var json: JSON
        /// They are written once it is known which are the same throughout the frame.
        var uniforms: [Uniform] = []
    }

    struct Uniform {
        let name: String
        /// Nil if it cannot be a parameter.
        let type: String?
        var values: [Double]
    }

    let size: PixelSize
    var passes: [Pass] = []
    var inputs: Members = []
    var images: Members = []
    var buffers: Members = []
    var origins: Members = []
    var isMultisampled: Bool = false
    var hasMirroredSamples: Bool = false
    /// By their paths in the folder.
    var files: [String: [UInt8]] = [:]
    /// A file of the window as it was before the frame, if the frame does not begin by clearing it.
    var earlierWindow: [UInt8]?
    /// What the frame did and the scene does not, and what the scene does in a slightly different way.
    private(set) var missing: [String] = []
    private(set) var approximated: [String] = []

    init(size: PixelSize) { self.size = size }

    mutating func omit(_ what: String) { if !missing.contains(what) { missing.append(what) } }
    mutating func approximate(_ what: String) { if !approximated.contains(what) { approximated.append(what) } }

    static let earlierWindowPath: String = "images/earlier-window.ktx"

    mutating func startWithEarlierWindow() {
        inputs.append(("earlier-window", ["file": Self.earlierWindowPath]))
        passes.insert(Pass(json: ["name": "earlier window", "blit": "earlier-window", "writes_colour": "rgb"]), at: 0)
    }

    /// `capture` is the record of where it came from.
    func json(capture: JSON) -> JSON {
        let shared: [Uniform] = sharedUniforms
        let names = Set(shared.map(\.name))
        let parameters: Members = shared.map { uniform in
            let values: [JSON] = uniform.values.map { uniform.type?.hasPrefix("b") == true ? ($0 != 0).json : $0.json }
            return (uniform.name, ["type": uniform.type, "default": values.count == 1 ? values[0] : values.json])
        }
        let written: [JSON] = passes.map { pass in
            let own: Members = pass.uniforms.filter { !names.contains($0.name) }.map {
                ($0.name, $0.values.expressions)
            }
            return pass.json.adding(["uniforms": own.object])
        }
        return [
            "version": 1, "capture": capture, "size": [size.width, size.height],
            "multisample": hasMirroredSamples ? "mirrored".json : isMultisampled ? true.json : nil,
            "origins": origins.object, "parameters": parameters.object, "inputs": inputs.object,
            "images": images.object,
            "buffers": buffers.object, "passes": written,
        ]
    }

    /// Those that have one value in every draw. They become parameters, for `--set` and the window's sliders.
    private var sharedUniforms: [Uniform] {
        let all: [Uniform] = passes.flatMap(\.uniforms)
        let byName: [String: [Uniform]] = Dictionary(grouping: all, by: \.name)
        let taken: [String: Expression] = Graph().expressionNames
        return all.map(\.name).uniqued.compactMap { name in
            guard let uses = byName[name], let first = uses.first, first.type != nil, taken[name] == nil,
                first.values.allSatisfy(\.isFinite),
                uses.allSatisfy({ $0.type == first.type && $0.values == first.values })
            else { return nil }
            return first
        }
    }
}

extension [(key: String, value: JSON)] {
    /// Nil if there are none.
    var object: JSON? { isEmpty ? nil : JSON(.object(self)) }
}

extension [Double] {
    /// JSON has no NaN and no infinity, but a scene's expressions give them.
    var expressions: JSON {
        let parts: [JSON] = map { $0.isFinite ? $0.json : ($0.isNaN ? "0/0" : $0 > 0 ? "1/0" : "-1/0").json }
        return parts.count == 1 ? parts[0] : parts.json
    }
}

/// Why one call of a frame cannot be part of the scene. It completes "the capture lacks".
struct Omission: Error {
    let what: String

    init(_ what: String) { self.what = what }
}
