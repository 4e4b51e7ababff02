import Testing

@Suite struct RandomProgramTests {
    @Test(arguments: 1...60)
    func bothBackEndsGiveTheSameBytes(seed: Int) throws {
        let text = RandomProgram(seed: seed).text
        let (expected, found) = try withScene(["a.frag": text]) {
            (try $0.render(at(0, 32, 32)).picture, try $0.render(at(0, 32, 32), on: .cpu).picture)
        }
        let places = (0..<32 * 32).map { (x: $0 % 32, fromTop: $0 / 32) }
        let colours = Set(places.map { expected.rgba($0.x, $0.fromTop) })
        #expect(colours.count > 256, "a program that discards or merges most pixels tests little")
        let wrong = places.filter { expected.rgba($0.x, $0.fromTop) != found.rgba($0.x, $0.fromTop) }
        if let first = wrong.first { Issue.record("\(wrong.count) pixels differ, first \(first), in\n\(text)") }
    }

    @Test func aSeedNamesOneProgram() {
        #expect(RandomProgram(seed: 1).text == RandomProgram(seed: 1).text)
        #expect(RandomProgram(seed: 1).text != RandomProgram(seed: 2).text)
    }
}
