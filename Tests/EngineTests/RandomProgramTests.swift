import TestSupport
import Testing

@Suite struct RandomProgramTests {
    @Test(arguments: 1...60)
    func bothBackEndsGiveTheSameBytes(seed: Int) throws {
        if [8, 60].contains(seed), try withGPU(.gpu, { $0.renderer.isSoftware && $0.version.contains("Mesa 25.0.") }) {
            return withKnownIssue("llvmpipe 25.0 never finishes seed 8, and crashes on seed 60") {
                Issue.record("not drawn, since that would end the whole run")
            }
        }
        let text = RandomProgram(seed: seed).text
        let forDriver = RandomProgram(seed: seed, avoidsNVIDIAsFaults: gpuIsNVIDIAs).text
        let expected = try withScene(["a.frag": forDriver]) { try $0.render(at(0, 32, 32)).picture }
        let found = try withScene(["a.frag": text]) { try $0.render(at(0, 32, 32), on: .cpu).picture }
        let places = (0..<32 * 32).map { (x: $0 % 32, fromTop: $0 / 32) }
        let colours = Set(places.map { expected.rgba($0.x, $0.fromTop) })
        #expect(colours.count > 256, "a program that discards or merges most pixels tests little")
        let wrong = places.filter { expected.rgba($0.x, $0.fromTop) != found.rgba($0.x, $0.fromTop) }
        withKnownIssue("llvmpipe 22 loses a continue inside two switches", isIntermittent: true) {
            if let first = wrong.first { Issue.record("\(wrong.count) pixels differ, first \(first), in\n\(text)") }
        } when: {
            [8, 21].contains(seed) && (try? withGPU { $0.renderer.isSoftware }) == true
        }
    }

    /// What seeds 8 and 21 come down to, with the answer worked by hand.
    @Test func aContinueInsideTwoSwitchesGoesOnWithTheLoop() throws {
        let text = """
            #version 330
            uniform int n;
            out vec4 colour;
            void main() {
                int turns = 0;
                for (int k = 0; k < 4; k++) { turns++; switch (n) { case 0: switch (n) { case 0: continue; } break; } }
                colour = vec4(turns) / 255.0;
            }
            """
        let picture = try withScene(["a.frag": text]) { try $0.render(at(), on: .cpu).picture }
        #expect(picture.rgba(0, 0) == [4, 4, 4, 4])
    }

    @Test(arguments: [8, 41, 44, 60]) func avoidingNVIDIAsFaultsKeepsTheProgram(seed: Int) throws {
        let texts = [false, true].map { RandomProgram(seed: seed, avoidsNVIDIAsFaults: $0).text }
        let pictures = try texts.map {
            try withScene(["a.frag": $0]) { try $0.render(at(0, 32, 32), on: .cpu).picture }
        }
        #expect(texts[0] != texts[1] && pictures[0] == pictures[1])
    }

    @Test func aSeedNamesOneProgram() {
        #expect(RandomProgram(seed: 1).text == RandomProgram(seed: 1).text)
        #expect(RandomProgram(seed: 1).text != RandomProgram(seed: 2).text)
    }
}
