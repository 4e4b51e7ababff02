import SceneModel

/// The Metal that draws a grid with no rasteriser. Each pixel runs the vertex shader on the corners of one triangle after
/// another, until it has found the triangle that covers it. It then interpolates the varyings, as a rasteriser would.
///
/// Trying every triangle would be right for any mesh, but costs thousands of vertices for each pixel. Newton's method
/// costs tens, and where it does not settle, a walk along a straight line costs hundreds. Neither can tell which of two triangles is on top where a mesh folds.
struct WarpSource {
    static let function: String = "ts_warp"

    let vertices: PlainFunction
    let fragments: PlainFunction

    private let warp: MeshWarp
    private let parameters: [PlainFunction.Parameter]

    init(scene: SwiftUIScene, warp: MeshWarp) throws {
        self.warp = warp
        parameters = PlainFunction.parameters(of: warp.pass, in: scene)
        vertices = try Self.vertexFunction(of: warp, in: scene)
        fragments = try Self.fragmentFunction(of: warp, in: scene)
    }

    /// It takes a vertex's column and row, and gives its position as the result, the grid's size, and each varying.
    private static func vertexFunction(of warp: MeshWarp, in scene: SwiftUIScene) throws -> PlainFunction {
        let shader: Shader = warp.pass.program[.vertex]!
        let vertex = ShaderArgument(name: "mesh_vertex", floats: 2)
        let function = PixelFunction(scene: scene, pass: warp.pass, ownArguments: [vertex])
        let cells: [String] = warp.cells.map(UniformValues(scene: scene, pass: warp.pass).glsl)
        var attributes = PassThrough()
        attributes.declarations = """
            vec2 ts_cells = max(floor(vec2(\(cells.joined(separator: ", ")))), 1.0);
            vec4 ts_clipPosition = vec4(0.0);
            """
        for input in shader.interface.inputs where input.isUsed {
            attributes.values[input.name] = "\(input.type)(\(input.name))"
        }
        var outputs: [(name: String, value: String)] = [
            (Rewrite.result, "ts_clipPosition"), ("ts_grid", "ts_cells.xyxy"),
        ]
        for (index, varying) in warp.varyings.enumerated() {
            let padding: String = String(repeating: ", 0.0", count: 4 - varying.output.type.rows)
            outputs.append(("ts_varying\(index)", "vec4(\(varying.output.name)\(padding))"))
        }
        let source: ShaderSource = try shader.source.preparedForMetal().rewritten(as: .fragment) { rewrite in
            try function.replaceVariables(["gl_Position": "ts_clipPosition"], in: &rewrite)
            rewrite.computeVaryings(attributes, at: "\(vertex.glslName) / ts_cells")
            rewrite.makePrivate("out")
            for (location, output) in outputs.enumerated() {
                rewrite.declareAtEnd("layout(location = \(location)) out vec4 \(output.name);")
            }
            rewrite.wrapMain(after: outputs.map { "\($0.name) = \($0.value);" }.joined())
        }
        return try PlainFunction(function.withArguments(source), of: function)
    }

    /// It takes the colour beneath it, the z and w of `gl_FragCoord`, and each varying.
    private static func fragmentFunction(of warp: MeshWarp, in scene: SwiftUIScene) throws -> PlainFunction {
        let beneath = ShaderArgument(name: "mesh_beneath", floats: 4)
        let depth = ShaderArgument(name: "mesh_depth", floats: 2)
        var function = PixelFunction(scene: scene, pass: warp.pass, ownArguments: [beneath, depth])
        var varyings = PassThrough(declarations: "vec4 ts_meshCoord = vec4(ts_fragCoord.xy, \(depth.glslName));")
        for (index, varying) in warp.varyings.enumerated() {
            let argument = ShaderArgument(name: "mesh_varying\(index)", floats: 4)
            function.ownArguments.append(argument)
            varyings.values[varying.input.name] = "\(varying.input.type)(\(argument.glslName))"
        }
        let source: ShaderSource = try function.fragments(
            varyings: varyings, variables: ["gl_FragCoord": "ts_meshCoord"], beneath: beneath.glslName)
        return try PlainFunction(source, of: function)
    }

    var text: String {
        let sections: [String] = [
            "namespace ts_vertices\n{", vertices.text, "}", "namespace ts_fragments\n{", fragments.text, "}",
            Self.geometry, search,
        ]
        return sections.joined(separator: "\n\n")
    }

    private static let geometry = """
        // Places on the grid are in cells. Each cell is cut from its bottom left to its top right.
        struct ts_Triangle
        {
            float2 cell;
            bool isLower;

            float2 corner(int index) const
            {
                float2 middle = isLower ? float2(1.0, 0.0) : float2(0.0, 1.0);
                return cell + (index == 0 ? float2(0.0) : index == 1 ? middle : float2(1.0));
            }
        };

        static inline ts_Triangle ts_triangleAt(float2 place, float2 cells)
        {
            float2 cell = min(floor(place), cells - 1.0);
            ts_Triangle found = { cell, place.x - cell.x >= place.y - cell.y };
            return found;
        }

        // The weights of three corners in clip space at a pixel, with perspective. They are not divided by their sum.
        static inline float3 ts_weights(float4 first, float4 second, float4 third, float2 pixel)
        {
            float2 a = first.xy - pixel * first.w;
            float2 b = second.xy - pixel * second.w;
            float2 c = third.xy - pixel * third.w;
            return float3(b.x * c.y - b.y * c.x, c.x * a.y - c.y * a.x, a.x * b.y - a.y * b.x);
        }

        // A place in the neighbour that a line goes on to. `from` and `to` are this triangle's weights at the line's ends.
        static inline float2 ts_nextAlongLine(ts_Triangle here, float3 from, float3 to)
        {
            // The line leaves by the edge at which a weight first falls to zero. That is opposite the weight's corner.
            int left = -1;
            for (int index = 0; index < 3; index++)
            {
                if (to[index] >= 0.0) continue;
                if (left < 0 || from[index] * to[left] > from[left] * to[index]) left = index;
            }
            float2 middle = here.corner(1) - here.cell;
            float2 cell = here.cell + (left == 0 ? middle : left == 2 ? middle - 1.0 : float2(0.0));
            return cell + (2.0 - middle) / 3.0;
        }
        """

    private var search: String {
        let values: String = parameters.map(\.name).joined(separator: ", ")
        let shade: String = PlainFunction.name
        let result: String = Rewrite.result
        func mixed(_ member: String) -> String {
            "weights.x * corners[0].\(member) + weights.y * corners[1].\(member) + weights.z * corners[2].\(member)"
        }
        let declarations: String = warp.varyings.indices.map {
            "\n                float4 varying\($0) = \(mixed("ts_varying\($0)"));"
        }.joined()
        let varyings: String = warp.varyings.indices.map { ", varying\($0)" }.joined()
        return """
            // The colour of a pixel once the grid has been drawn over `beneath`. Newton's method looks for the triangle that
            // covers it: each triangle that does not says where the pixel would be if the whole grid were stretched as it is.
            static float4 \(Self.function)(\(PlainFunction.declaration(of: parameters)), float4 beneath)
            {
                const int starts = 5;
                const int newtonSteps = 24;
                // A walk may cross the grid so many times, as it does through a swirl.
                const int crossings = 8;
                // A share of a triangle. It closes the cracks that rounding would leave between neighbours.
                const float overlap = 0.0001;
                // Steps that have been halved grow back by this. At 2 the search could go round in a cycle.
                const float growth = 1.25;
                float2 cells = ts_vertices::\(shade)(\(values), float2(0.0)).ts_grid.xy;
                float2 share = ts_in_position * ts_in_scale / round(ts_in_size * ts_in_scale);
                float2 uv = float2(share.x, 1.0 - share.y);
                float2 pixel = 2.0 * uv - 1.0;
                for (int start = 0; start < starts; start++)
                {
                    // The first search starts where the pixel is on the grid at rest, and the others in its quarters.
                    float2 quarter = float2(float(start & 1), float((start >> 1) & 1));
                    float2 place = cells * (start == 0 ? saturate(uv) : 0.25 + 0.5 * quarter);
                    float2 longest = cells;
                    float2 last = float2(0.0);
                    float2 walksFrom = float2(0.0);
                    for (int count = 0; count < newtonSteps + crossings * int(cells.x + cells.y); count++)
                    {
                        ts_Triangle here = ts_triangleAt(place, cells);
                        ts_vertices::\(shade)_out corners[3];
                        for (int index = 0; index < 3; index++)
                        {
                            corners[index] = ts_vertices::\(shade)(\(values), here.corner(index));
                        }
                        float3 weights = ts_weights(corners[0].\(result), corners[1].\(result), corners[2].\(result), pixel);
                        float sum = weights.x + weights.y + weights.z;
                        if (!(abs(sum) > 0.0)) break;
                        weights /= sum;
                        if (all(weights >= -overlap))
                        {
                            float4 clip = \(mixed(result));
                            if (clip.w <= 0.0 || abs(clip.z) > clip.w) break;
                            float2 depth = float2(0.5 + 0.5 * clip.z / clip.w, 1.0 / clip.w);\(declarations)
                            return ts_fragments::\(shade)(\(values), beneath, depth\(varyings)).\(result);
                        }
                        if (count >= newtonSteps)
                        {
                            float4 centre = corners[0].\(result) + corners[1].\(result) + corners[2].\(result);
                            if (count == newtonSteps) walksFrom = centre.xy / centre.w;
                            float3 from = ts_weights(corners[0].\(result), corners[1].\(result), corners[2].\(result), walksFrom);
                            place = ts_nextAlongLine(here, from / sum, weights);
                            if (!(all(place > 0.0) && all(place < cells))) break;
                            continue;
                        }
                        float2 goal = here.cell + weights.y * (here.corner(1) - here.cell) + weights.z;
                        goal = clamp(goal, float2(0.0), cells);
                        // Only the edge of the grid can hold the search in a triangle that does not cover the pixel.
                        ts_Triangle next = ts_triangleAt(goal, cells);
                        if (all(next.cell == here.cell) && next.isLower == here.isLower) break;
                        // A search that turns back has gone too far, so its steps are halved on that axis.
                        float2 move = goal - place;
                        longest = select(growth * longest, 0.5 * abs(last), move * last < 0.0);
                        last = clamp(move, -longest, longest);
                        place = clamp(place + last, float2(0.0), cells);
                    }
                }
                return beneath;
            }
            """
    }
}
