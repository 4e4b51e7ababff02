package func probe(_ file: String, _ entries: String, in folder: Folder, stream: String = "v") throws -> [String:
    String]
{
    let words = [
        "ffprobe", "-v", "error", "-count_frames", "-select_streams", stream, "-show_entries", "stream=" + entries,
        "-of", "default=nw=1", "file:" + file,
    ]
    let lines = try Child(words, in: folder).wait().output.split(separator: "\n").map { $0.split(separator: "=") }
    return Dictionary(uniqueKeysWithValues: lines.map { (String($0[0]), String($0[1])) })
}

/// The largest difference in any channel that both have, in 8-bit steps.
package func steps(_ found: [UInt8], from expected: [Int]) -> Int {
    zip(found, expected).map { abs(Int($0) - $1) }.max()!
}

/// A shader with feedback.
package let trailShader = """
    #iChannel0 "self"
    void mainImage(out vec4 o, vec2 p) { o = texelFetch(iChannel0, ivec2(p), 0) + vec4(1, 2, 0, 0) / 255.; }
    """
