import SceneModel

/// Gives an exact shader's intrinsics their bodies, by `GL_ARB_shader_ballot`.
struct GLIntrinsics {
    static let extensions = ["GL_ARB_shader_ballot", "GL_ARB_gpu_shader_int64"]

    /// Whether the driver has `extensions`.
    let hasBallot: Bool
    /// llvmpipe gives all four pixels of a quad the mip level that the first asks for.
    let sharesLevels: Bool

    /// A quad is four invocations in a row. Some drivers leave helper invocations out of a ballot, so a quad counts as
    /// whole if it has all those with which it began.
    func applied(to source: ShaderSource) -> ShaderSource {
        guard hasBallot else { return source }
        return source.rewritten(adding: Self.extensions) { rewrite in
            if let body = source.tree.definitions(of: Intrinsic.isQuadWhole.name).first?.body {
                rewrite.edits.replace(body, with: "{ return ts_quad() == ts_quad_at_start; }")
                rewrite.declare(
                    "uint ts_quad() { return uint(ballotARB(true) >> (gl_SubGroupInvocationARB & ~3u)) & 15u; }")
                rewrite.declare("uint ts_quad_at_start = ts_quad();")
            }
            if sharesLevels, let body = source.tree.definitions(of: Intrinsic.sharedLevel.name).first?.body {
                rewrite.edits.replace(body, with: "{ return readFirstInvocationARB(level); }")
            }
        }
    }
}
