/// A scene folder whose scene.json has this between its braces. Every shader is GLSL 4.50.
package func pipeline(_ scene: String, _ shaders: [String: String]) throws -> Folder {
    let files: [String: String] = shaders.mapValues { "#version 450\n" + $0 }
    return try Folder(files.merging(["scene.json": "{\"version\": 1, \(scene)}"]) { $1 })
}

/// Shaders that many scenes of the pipeline's tests use.
package let pipelineShaders: [String: String] = [
    "place.vert": """
    in vec3 place; in vec4 colour; out vec4 tint;
    void main() { gl_Position = vec4(place, 1); gl_PointSize = 3.0; tint = colour; }
    """,
    "tint.frag": "in vec4 tint; out vec4 result; void main() { result = tint; }",
    "fill.frag": "uniform vec4 fill; out vec4 result; void main() { result = fill; }",
    "ramp.frag": "in vec2 uv; out vec4 result; void main() { result = vec4(uv, 0.3, 0.2 + 0.7 * uv.x); }",
]

extension Folder {
    /// The driver's picture. It throws unless the engine's is within `tolerance` 255ths in all but `edges` pixels.
    package func agreedPicture(
        at timeline: Timeline = at(0, 32, 32), tolerance: Float = 2, edges: Int = 0, isExact: Bool = false
    )
        throws -> Picture
    {
        var request = SceneRequest(self["scene.json"])
        request.isExact = isExact
        let scene = try Scene(request)
        let (theirs, ours) = (try scene.render(timeline).picture, try scene.render(timeline, on: .cpu).picture)
        let apart: [Int] = PixelVerdicts(theirs, against: ours, tolerance: tolerance).pixels(judged: .mismatch)
        guard apart.count > edges else { return theirs }
        let (x, y) = theirs.size.positionFromTop(of: apart[0])
        throw Diagnostic(
            .unexplained, "\(apart.count) pixels differ; \(x),\(y) is \(theirs.rgba(x, y)) and \(ours.rgba(x, y))")
    }
}
