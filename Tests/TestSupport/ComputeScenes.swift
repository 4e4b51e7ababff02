/// A scene whose compute pass `work` has 256 words in `values`, which a second pass shows as 16x16 reds.
///
/// The code starts on line 4, after `i`, the local index, and `g`, the global x, have been defined.
package func computeFolder(_ code: String, size: Int = 64, groups: Int = 1, showing shown: String = "v") throws
    -> Folder
{
    try Folder([
        "scene.json": """
        {"version": 1, "buffers": {"result": {"bytes": 1024}, "spare": {"bytes": 4096}},
         "images": {"tally": {"format": "r32ui", "size": 16}},
         "passes": [{"compute": "work.comp", "groups": \(groups)}, {"fragment": "show.frag"}]}
        """,
        "work.comp": """
        #version 450
        layout(local_size_x = \(size)) in; layout(std430) coherent buffer result { uint values[]; };
        uint i = gl_LocalInvocationIndex, g = gl_GlobalInvocationID.x;
        \(code)
        """,
        "show.frag": """
        #version 450
        layout(std430) readonly buffer result { uint values[]; }; out vec4 o;
        void main() { uint v = values[int(gl_FragCoord.y) * 16 + int(gl_FragCoord.x)]; o = vec4(float((\(shown)) & 255u) / 255., 0, 0, 1); }
        """,
    ])
}

package let computeFrame = at(0, 16, 16)

/// A scene whose only result is the 64 floats of the buffer `values`. `value` is that of element `i`.
package func resultBufferScene(value: String) -> [String: String] {
    [
        "a.comp": """
        layout(local_size_x = 64) in; buffer values { float value[]; }; uniform float u_time;
        void main() { uint i = gl_GlobalInvocationID.x; value[i] = \(value); }
        """,
        "white.frag": "void main() { gl_FragColor = vec4(1); }",
        "scene.json": """
        {"version": 1, "buffers": {"values": {"count": 64, "stride": 4, "columns": {"v": "float"}}},
         "passes": [{"compute": "a.comp", "groups": [1]}, {"fragment": "white.frag"}]}
        """,
    ]
}
