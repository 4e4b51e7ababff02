import Foundation
import Testing
import TwinshadeKit

private let shader = URL(filePath: #filePath).deletingLastPathComponent().appending(path: "glow.frag").path
private let frame = ShaderScene.Frame(width: 65, height: 65)

@Test func theCentreHasTheTint() throws {
    let picture = try ShaderScene(shader, values: ["tint": "#00ff80"]).render(frame)
    #expect(picture[32, 32] == [0, 255, 128, 255] && picture[0, 0] == [0, 0, 0, 255])
}

@Test func itLooksTheSameOnEveryGPU() throws {
    #expect(try ShaderScene(shader).lint(frame).verdict == .ok)
    #expect(try ShaderScene(shader).compare(frame).verdict == .ok)
    #expect(try ShaderScene(shader, values: ["power": "0"]).lint(frame).findings.map(\.code) == ["pow-zero-base"])
}

@Test func itRecords() throws {
    let folder = FileManager.default.temporaryDirectory.appending(path: UUID().uuidString)
    defer { try? FileManager.default.removeItem(at: folder) }
    try ShaderScene(shader).record(to: folder.path + "/%d.png", frames: 2, from: frame, on: .cpu)
    #expect(try Bitmap(contentsOf: folder.path + "/1.png") == ShaderScene(shader).render(frame))
}
