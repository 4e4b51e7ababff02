import Diagnostics
import Glibc
import Harness
import Platform

/// Loading a million triangles, against a tenth as many; and on a GPU, drawing them. `model` takes the million's place.
func measureModels(model: String?) throws -> Bool {
    let folder = try Folder([
        "a.frag":
            "varying vec3 v_normal; uniform vec3 u_light; void main() { gl_FragColor = vec4(vec3(0.5 + 0.5 * dot(normalize(v_normal), normalize(u_light))), 1); }",
        "tenth.obj": torus(columns: 316, rows: 158),
    ])
    func load(_ name: String) throws -> Child.Outcome { try twinshade(["check", folder["a.frag"], "--model", name]) }
    // A child's peak memory starts from this process's, so the large file is made only after the small ones have run.
    var loads = try ["box", folder["tenth.obj"]].map(load)
    if model == nil { try Files.write(Array(torus(columns: 1000, rows: 500).utf8), to: folder["million.obj"]) }
    let large = model ?? folder["million.obj"]
    loads.append(try load(large))
    guard loads.allSatisfy({ $0.status == 0 }) else { throw HarnessFailure("a model did not load") }
    let time = (loads[2].seconds - loads[0].seconds) / (loads[1].seconds - loads[0].seconds)
    let memory = (loads[2].peakMegabytes - loads[0].peakMegabytes) / (loads[1].peakMegabytes - loads[0].peakMegabytes)
    print("loading:  \(loads[2].seconds.fixed(2)) s (target 3), \(loads[2].peakMegabytes.fixed(0)) MB")
    print(
        "against 100,000 triangles: \(time.fixed(1)) times the time and \(memory.fixed(1)) times the memory (target 13)"
    )
    let isMet = loads[2].seconds < 3 && (model != nil || max(time, memory) <= 13)
    guard try !usesSoftware() else { return isMet }
    func rate(_ words: String...) throws -> Double {
        try 1000
            / bench(words + ["--model", large, "--size", "1080p", "--frames", "300"]).required("frame_ms").asNumber()
    }
    let plain = try rate(folder["a.frag"])
    print(
        "drawing at 1080p: \(plain.fixed(0)) frames/s (target 500); with --msaa \(try rate(folder["a.frag"], "--msaa").fixed(0)); in the studio \(try rate("studio").fixed(0))"
    )
    return isMet && plain > 500
}

/// As an OBJ file, upright, with two triangles in each cell and no normals.
private func torus(columns: Int, rows: Int) -> String {
    var (vertices, faces) = ("", "")
    for cell in 0..<columns * rows {
        let (column, row) = cell.quotientAndRemainder(dividingBy: rows)
        let (u, v) = (2 * Float.pi * Float(column) / Float(columns), 2 * Float.pi * Float(row) / Float(rows))
        vertices += "v \((1 + 0.4 * cos(v)) * cos(u)) \((1 + 0.4 * cos(v)) * sin(u)) \(0.4 * sin(v))\n"
        let corners = [(0, 0), (1, 0), (1, 1), (0, 1)].map { (column + $0) % columns * rows + (row + $1) % rows + 1 }
        faces += "f \(corners[0]) \(corners[1]) \(corners[2])\nf \(corners[0]) \(corners[2]) \(corners[3])\n"
    }
    return vertices + faces
}
