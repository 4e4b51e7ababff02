import Glibc
import Testing
import TwinshadeKit

/// Uses every public name of releases 0.1 and 0.2 with its type written out, so that a change to one fails to compile.
@Suite struct PublicAPITests {
    @Test func aSceneRendersAndRecords() throws {
        var frame = ShaderScene.Frame()
        #expect(frame.width == 1280 && frame.height == 720 && frame.time == 0)
        frame.width = 8
        frame.height = 4
        frame.time = 0.5
        let scene = try ShaderScene("julia", values: ["zoom": "2"], inputs: [:])
        let warnings: [String] = scene.warnings
        #expect(warnings.isEmpty)
        let render: (ShaderScene.Frame, ShaderScene.Processor) throws(TwinshadeError) -> Bitmap = scene.render(_:on:)
        let bitmap: Bitmap = try render(frame, .cpu)
        let corner: SIMD4<UInt8> = bitmap[7, 3]
        #expect(bitmap.width == 8 && bitmap.height == 4 && corner.w == 255)
        #expect(try scene.render(frame) == bitmap)

        let stem = "/tmp/twinshade-api-\(getpid())-"
        defer { for name in ["0.png", "still.png"] { unlink(stem + name) } }
        try scene.record(to: stem + "%d.png", frames: 1, fps: 30, from: frame, on: .cpu)
        try bitmap.writePNG(to: stem + "still.png")
        #expect(try Bitmap(contentsOf: stem + "0.png") == Bitmap(contentsOf: stem + "still.png"))
        _ = [scene, frame, bitmap, ShaderScene.Processor.gpu] as [any Sendable]
    }

    @Test func anAssessmentHasItsVerdictAndFindings() throws {
        let path = #filePath.replacing(
            "PublicAPITests/PublicAPITests.swift", with: "Fixtures/release-0.1/inputs/undefined.frag")
        let scene = try ShaderScene(path)
        let frame = ShaderScene.Frame(width: 8, height: 8, time: 0)
        for assessment: Assessment in [try scene.lint(frame), try scene.compare(frame)] {
            // With no default, this also fails to compile if a verdict is added.
            switch assessment.verdict {
            case .undefined: break
            case .ok, .sensitive, .mismatch: Issue.record("\(assessment.description)")
            }
            let finding: Assessment.Finding = try #require(assessment.findings.first)
            let fields: (String, String, Int, Int) = (finding.code, finding.file, finding.line, finding.pixels)
            #expect(fields == ("pow-negative-base", path, 4, 32) && finding.message.contains("pow"))
            let column: Int? = finding.column
            #expect(column != nil)
            #expect(Assessment.Verdict(rawValue: "undefined") == assessment.verdict)
        }
    }

    @Test func anErrorHasItsCodeAndPlace() throws {
        let error = try #require(#expect(throws: TwinshadeError.self) { try ShaderScene("absent.frag") })
        let fields: (String, String?, Int?) = (error.code, error.file, error.line)
        #expect(fields == ("missing-file", "absent.frag", nil))
        let column: Int? = error.column
        #expect(column == nil)
        #expect(error.description.hasPrefix("absent.frag: error: ") && error.description.hasSuffix("[missing-file]"))
    }
}
