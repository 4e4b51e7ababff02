import Diagnostics
import JSON
import Media
import Pixels
import SceneLoading
import SceneModel

/// A scene as Metal functions, pictures, and a manifest that tells an app how to draw with them.
struct MetalFolder {
    private let scene: Scene
    private let exported: ExportedScene
    /// Starts every function's name, so that several exports fit in one library.
    private let prefix: String

    init(_ scene: Scene) {
        self.scene = scene
        exported = ExportedScene(scene)
        prefix = exported.name.snakeCased(or: "scene")
    }

    func export() throws -> SourceExport {
        try exported.requireExportable()
        var export = SourceExport()
        let passes = try addPasses(to: &export)
        let inputs = try addInputs(to: &export)
        export.add("\(prefix)_present.metal", text: exported.heading + presenting)
        let tracks = try exported.sampledTracks()
        let manifest: JSON = [
            "version": 1, "name": exported.name, "summary": scene.imported.summary,
            "parameters": scene.graph.parameters.map {
                Manifest.entry(for: $0, value: scene.parameters[$0.name]!, track: tracks[$0.name])
            },
            "inputs": inputs, "images": scene.graph.images.map(Manifest.entry), "step_rate": scene.graph.stepRate,
            "vertices": Manifest.vertices, "passes": passes,
            "present": ["vertex": "\(prefix)_present_vertex", "fragment": "\(prefix)_present_fragment"] as JSON,
        ]
        export.add("manifest.json", text: manifest.text())
        return export
    }

    private func addPasses(to export: inout SourceExport) throws -> [JSON] {
        var scope = NameScope(taken: ["present"])
        var programs: [[ShaderSource]: MetalProgram] = [:]
        return try scene.graph.passes.map { pass in
            let sources = pass.program.shaders.map(\.source)
            let program =
                try programs[sources]
                ?? placing(at: pass.place) {
                    try MetalProgram(pass, name: "\(prefix)_\(scope.claim(pass.name.snakeCased(or: "pass")))")
                }
            programs[sources] = program
            for function in program.functions {
                export.add("\(function.name).metal", text: exported.heading + function.text)
            }
            return Manifest.entry(for: pass, program: program)
        }
    }

    private func addInputs(to export: inout SourceExport) throws -> [JSON] {
        let inputs = scene.graph.inputs
        var scope = NameScope()
        return zip(inputs, try exported.firstPictures(of: inputs, warnings: &export.warnings)).map {
            input, picture in
            var file = "\(prefix)_\(scope.claim(input.name.snakeCased(or: "input")))"
            var format = input.decodesSRGB ? TexelFormat.srgba8 : .rgba8
            switch picture.texels {
            case .bytes(let bytes):
                // The file's rows are the texture's, in order, so that an app loads it with no flip.
                let stacked = Picture(
                    size: PixelSize(picture.size.width, picture.size.height * picture.layers), bytes: bytes)
                file += ".png"
                export.add(file, bytes: stacked.flipped.png())
            case .floats(let colours):
                format = .rgba32f
                file += ".bin"
                export.add(file, bytes: colours.withUnsafeBytes { Array($0) })
            }
            return [
                "name": input.name, "file": file, "shape": input.shape.rawValue, "format": Manifest.pixelFormat(format),
                "width": picture.size.width, "height": picture.size.height, "layers": picture.layers,
            ]
        }
    }

    private var presenting: String {
        """
        #include <metal_stdlib>

        using namespace metal;

        struct \(prefix)_present_varyings
        {
            float4 position [[position]];
            float2 uv [[user(locn0)]];
        };

        // Draw three vertices, with no buffer. An image's first row is the bottom of the picture, and a drawable's the top.
        vertex \(prefix)_present_varyings \(prefix)_present_vertex(uint index [[vertex_id]])
        {
            float2 uv = float2(index == 1 ? 2.0 : 0.0, index == 2 ? 2.0 : 0.0);
            return { float4(2.0 * uv - 1.0, 0.0, 1.0), uv };
        }

        // The scene's alpha is straight, and Core Animation's is premultiplied.
        fragment float4 \(prefix)_present_fragment(\(prefix)_present_varyings in [[stage_in]], texture2d<float> screen [[texture(0)]])
        {
            constexpr sampler linear(filter::linear);
            float4 colour = saturate(screen.sample(linear, in.uv));
            return float4(colour.xyz * colour.w, colour.w);
        }
        """
    }
}
