import CGL
import SceneModel

/// How a draw and a dispatch are each run in slices.
extension GLBackend {
    /// A dispatch's work groups are dealt into this many shares.
    private static let shares = 4096
    /// Bands start on even rows, which keeps each 2×2 quad of derivatives whole.
    private static let leastBandRows = 4
    /// Each slice runs every vertex of a draw again, and starts every work group of a dispatch.
    private static let mostSlicesOfLargeMesh = 16
    private static let mostSlicesOfDispatch = 256
    /// Beyond this many primitives, running the vertices again is no longer free.
    private static let smallMesh = 256

    /// Runs `issue` once for each band of rows.
    func drawInSlices(_ draw: Command.Draw, of id: ResourceID, issue: () -> Void) throws {
        let program = programs[id]!.source
        let isLarge =
            draw.instances > 1 || program.shaders.count > 2
            || (draw.mesh.isModel && draw.mesh.primitiveCount > Self.smallMesh)
        // What a vertex shader stores would be stored once for each band.
        let storesInVertices = Program(Array(program.shaders.dropLast())).writesMemory
        setGL(GL_SCISSOR_TEST, draw.scissor != nil)
        defer { glDisable(GLenum(GL_SCISSOR_TEST)) }
        draw.scissor?.pass(to: glScissor)
        guard let slicer, !storesInVertices, slicer.slicesEverything || !(isLarge || program.writesMemory) else {
            return issue()
        }
        // llvmpipe's scissor lets through half the samples of the row beside a band, so those are drawn twice.
        if renderer.isSoftware, images[draw.target]!.hasLiveSamples, draw.showsIfRepeated { return issue() }
        let size = images[draw.target]!.layout.level(draw.level).size
        let bands = isLarge ? size.height / Self.mostSlicesOfLargeMesh / Self.leastBandRows + 1 : 1
        let work = DrawSlicer.Work(steps: size.height, weight: size.width, grain: bands * Self.leastBandRows)
        try slicer.run(work, of: id) { rows in
            if rows.count < size.height { glEnable(GLenum(GL_SCISSOR_TEST)) }
            PixelBox(columns: 0..<size.width, rows: rows).clamped(to: draw.scissor).pass(to: glScissor)
            issue()
        }
    }

    /// A dispatch cannot start at a later work group. So each slice starts them all, and those outside its shares end at once.
    func sliceable(_ source: ShaderSource) -> ShaderSource {
        guard source.stage == .compute, slicer?.slicesEverything == true else { return source }
        return source.rewritten {
            $0.declareAtEnd("uniform uvec2 ts_shares;")
            $0.wrapMain(
                before: """
                    vec3 id = vec3(gl_WorkGroupID), count = vec3(gl_NumWorkGroups);
                    float place = ((id.x / count.x + id.y) / count.y + id.z) / count.z;
                    uint share = min(uint(place * \(Self.shares).0), \(Self.shares - 1)u);
                    if (share >= ts_shares.x && share < ts_shares.y)
                    """)
        }
    }

    /// `program` is bound. `groups` is their number, or 1 if a buffer gives it.
    func dispatchInSlices(_ program: GLProgram, as id: ResourceID, groups: Int, issue: () -> Void) throws {
        defer { glMemoryBarrier(GL_ALL_BARRIER_BITS) }
        guard let slicer, slicer.slicesEverything else { return issue() }
        let location = glGetUniformLocation(program.name, "ts_shares")
        let work = DrawSlicer.Work(
            steps: Self.shares, weight: max(1, groups), grain: Self.shares / Self.mostSlicesOfDispatch)
        try slicer.run(work, of: id) { shares in
            if shares.lowerBound > 0 { glMemoryBarrier(GL_ALL_BARRIER_BITS) }
            glUniform2ui(location, GLuint(shares.lowerBound), GLuint(shares.upperBound))
            issue()
        }
    }
}

extension Command.Draw {
    /// Whether drawing a sample twice differs from drawing it once.
    fileprivate var showsIfRepeated: Bool {
        let hidesItself: Bool = depthTarget != nil && state.writesDepth && [.less, .greater].contains(state.depthTest)
        return !hidesItself && (state.blend != .replace || state.stencil.write != .keep) || !state.isBasic
    }
}
