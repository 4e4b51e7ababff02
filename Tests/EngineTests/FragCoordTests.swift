import TestSupport
import Testing

@Suite struct FragCoordTests {
    /// In a 6×5 frame, the top left pixel's `gl_FragCoord.xy` times 20, and the sign of its y's derivative as 0 or 255.
    @Test(arguments: [
        ("", [10, 90, 255] as [UInt8]), ("layout(origin_upper_left) in vec4 gl_FragCoord;", [10, 10, 0]),
        ("layout(pixel_center_integer) in vec4 gl_FragCoord;", [0, 80, 255]),
        ("layout(origin_upper_left, pixel_center_integer) in vec4 gl_FragCoord;", [0, 0, 0]),
    ])
    func theEngineFollowsTheLayoutAsTheDriverDoes(declaration: String, topLeft: [UInt8]) throws {
        let text = """
            #version 330
            \(declaration)
            out vec4 o;
            void main() { o = vec4(gl_FragCoord.xy * 20. / 255., dFdy(gl_FragCoord.y), 1); }
            """
        let screen = try withScene(["a.frag": text]) { try $0.compare(at(0, 6, 5)).screen }
        #expect(screen.cpu.rgba(0, 0) == topLeft + [255])
        #expect(screen.cpu.bytes == screen.gpu.bytes)
    }
}
