// Turns what a shim says of one frame into a scene folder. This target does not know whether the frame was a program's
// or a page's.
import CGL
import Diagnostics

/// The commands that tell a shim what to ask GL, so that only this side knows what GL's state means.
package enum QueryPlan {
    package static var commands: [[String]] {
        func table(_ name: String, _ rows: [[Int32]]) -> [String] {
            [name] + rows.map { $0.map(String.init).joined(separator: " ") }
        }
        func state(_ integers: [Int32], several: [(Int32, Int32)] = [], floats: [(Int32, Int32)] = []) -> [[Int32]] {
            integers.map { [$0, 1, 0] } + several.map { [$0, $1, 0] } + floats.map { [$0, $1, 1] }
        }
        let drawState: [[Int32]] = state(
            drawSwitches + UnusualState.all.filter { !$0.isFloat }.map(\.name),
            several: [(GL_VIEWPORT, 4), (GL_SCISSOR_BOX, 4), (GL_POLYGON_MODE, 2)],
            floats: drawFloats + UnusualState.all.filter(\.isFloat).map { ($0.name, 1) })
        let samplerFloats: [(Int32, Int32)] = [
            (GL_TEXTURE_BORDER_COLOR, 4), (GL_TEXTURE_MIN_LOD, 1), (GL_TEXTURE_MAX_LOD, 1), (GL_TEXTURE_LOD_BIAS, 1),
            (GL_TEXTURE_MAX_ANISOTROPY, 1),
        ]
        return [
            ["limit", String(Limits.captureBytes)], table("draw-state", drawState),
            table("target-state", state(targetState, several: [(GL_COLOR_WRITEMASK, 4)])),
            table("sampler-state", state(samplerState, floats: samplerFloats)),
            table("texture-state", state(textureState)),
            table("types", GLType.all.sorted { $0.key < $1.key }.map { [$0] + $1.row }),
            table("formats", GLFormat.all.sorted { $0.key < $1.key }.map { [$0] + $1.transfer.row }),
        ]
    }

    private static let drawSwitches: [Int32] = [
        GL_SCISSOR_TEST, GL_CULL_FACE, GL_CULL_FACE_MODE, GL_FRONT_FACE, GL_DEPTH_TEST, GL_DEPTH_FUNC,
        GL_DEPTH_WRITEMASK, GL_DEPTH_CLAMP, GL_POLYGON_OFFSET_FILL, GL_POLYGON_OFFSET_LINE, GL_POLYGON_OFFSET_POINT,
        GL_STENCIL_TEST, GL_STENCIL_FUNC, GL_STENCIL_REF, GL_STENCIL_VALUE_MASK, GL_STENCIL_WRITEMASK, GL_STENCIL_FAIL,
        GL_STENCIL_PASS_DEPTH_FAIL, GL_STENCIL_PASS_DEPTH_PASS, GL_STENCIL_BACK_FUNC, GL_STENCIL_BACK_REF,
        GL_STENCIL_BACK_VALUE_MASK, GL_STENCIL_BACK_WRITEMASK, GL_STENCIL_BACK_FAIL, GL_STENCIL_BACK_PASS_DEPTH_FAIL,
        GL_STENCIL_BACK_PASS_DEPTH_PASS, GL_STENCIL_CLEAR_VALUE, GL_RASTERIZER_DISCARD, GL_FRAMEBUFFER_SRGB,
        GL_PATCH_VERTICES, GL_PROGRAM_POINT_SIZE, GL_PROGRAM_PIPELINE_BINDING,
    ]
    private static let drawFloats: [(Int32, Int32)] = [
        (GL_COLOR_CLEAR_VALUE, 4), (GL_DEPTH_CLEAR_VALUE, 1), (GL_BLEND_COLOR, 4), (GL_DEPTH_RANGE, 2),
        (GL_POLYGON_OFFSET_FACTOR, 1), (GL_POLYGON_OFFSET_UNITS, 1),
    ]
    private static let targetState: [Int32] = [
        GL_BLEND, GL_BLEND_SRC_RGB, GL_BLEND_DST_RGB, GL_BLEND_SRC_ALPHA, GL_BLEND_DST_ALPHA, GL_BLEND_EQUATION_RGB,
        GL_BLEND_EQUATION_ALPHA,
    ]
    private static let samplerState: [Int32] = [
        GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER, GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R,
        GL_TEXTURE_COMPARE_MODE, GL_TEXTURE_COMPARE_FUNC, Legacy.sRGBDecode,
    ]
    private static let textureState: [Int32] = [
        GL_TEXTURE_BASE_LEVEL, GL_TEXTURE_MAX_LEVEL, GL_TEXTURE_SWIZZLE_R, GL_TEXTURE_SWIZZLE_G, GL_TEXTURE_SWIZZLE_B,
        GL_TEXTURE_SWIZZLE_A, GL_TEXTURE_IMMUTABLE_FORMAT, Legacy.depthTextureMode,
    ]
}

/// Names that the core profile's header lacks.
enum Legacy {
    static let alphaTest: Int32 = 0x0BC0
    static let lineStipple: Int32 = 0x0B24
    static let polygonStipple: Int32 = 0x0B42
    static let quadStrip: Int32 = 0x0008
    static let polygon: Int32 = 0x0009
    static let clamp: Int32 = 0x2900
    static let depthTextureMode: Int32 = 0x884B
    static let luminance: Int32 = 0x1909
    static let intensity: Int32 = 0x8049
    static let sRGBDecode: Int32 = 0x8A48
    static let skipDecode: Int32 = 0x8A4A
}

/// State that no scene can hold.
struct UnusualState {
    enum Scope { case everything, lines, points, sizedPoints, multisampling }

    let name: Int32
    let usual: Int32
    let title: String
    var scope: Scope = .everything
    var isFloat: Bool = false

    static let all: [UnusualState] = [
        .init(name: Legacy.alphaTest, usual: 0, title: "the fixed-function alpha test"),
        .init(name: Legacy.polygonStipple, usual: 0, title: "stippled polygons"),
        .init(name: Legacy.lineStipple, usual: 0, title: "stippled lines", scope: .lines),
        .init(name: GL_COLOR_LOGIC_OP, usual: 0, title: "logical operations on colours"),
        .init(name: GL_CLIP_ORIGIN, usual: GL_LOWER_LEFT, title: "glClipControl's origin"),
        .init(name: GL_CLIP_DEPTH_MODE, usual: GL_NEGATIVE_ONE_TO_ONE, title: "glClipControl's depth range"),
        .init(name: GL_PROVOKING_VERTEX, usual: GL_LAST_VERTEX_CONVENTION, title: "the first-vertex convention"),
        .init(name: GL_LINE_SMOOTH, usual: 0, title: "smoothed lines", scope: .lines),
        .init(name: GL_LINE_WIDTH, usual: 1, title: "wide lines", scope: .lines, isFloat: true),
        .init(name: GL_POINT_SIZE, usual: 1, title: "glPointSize", scope: .sizedPoints, isFloat: true),
        .init(
            name: GL_POINT_SPRITE_COORD_ORIGIN, usual: GL_UPPER_LEFT, title: "gl_PointCoord from the bottom",
            scope: .points),
        .init(name: GL_MULTISAMPLE, usual: 1, title: "multisampling that is switched off", scope: .multisampling),
        .init(name: GL_SAMPLE_ALPHA_TO_COVERAGE, usual: 0, title: "alpha to coverage", scope: .multisampling),
        .init(name: GL_SAMPLE_COVERAGE, usual: 0, title: "sample coverage", scope: .multisampling),
        .init(name: GL_SAMPLE_SHADING, usual: 0, title: "glMinSampleShading", scope: .multisampling),
    ]
}
