import Devices
import Sessions
import TestSupport
import Testing

/// OSC 1.0 and 1.1, and MIDI 1.0, from their bytes to a scene's parameters.
@Suite struct ControllerTests {
    private static let shader = """
        uniform float gain; // = 0 in 0..1
        uniform float u_depth; // = 0 in -10..10
        uniform int count; // = 3 in 1..10
        uniform int edge; // = soft of hard|soft|glow
        uniform bool flag;
        uniform uvec2 cells;
        uniform vec3 tint;
        uniform vec4 back;
        uniform vec2 pad;
        void main() { gl_FragColor = back + vec4(tint, gain + u_depth + pad.x + float(count + edge + int(flag) + int(cells.x))); }
        """

    private static func padded(_ text: String) -> [UInt8] {
        Array(text.utf8) + repeatElement(0, count: 4 - text.utf8.count % 4)
    }
    private static func bytes(_ words: [UInt32]) -> [UInt8] { words.map(\.bigEndian).withUnsafeBytes(Array.init) }

    private static func message(_ address: String, _ tags: String, words: [UInt32] = []) -> [UInt8] {
        padded(address) + padded("," + tags) + bytes(words)
    }

    private static func message(_ address: String, _ numbers: Float...) -> [UInt8] {
        message(address, String(repeating: "f", count: numbers.count), words: numbers.map(\.bitPattern))
    }

    private static func bundle(at seconds: UInt32 = 0, _ elements: [UInt8]...) -> [UInt8] {
        padded("#bundle") + bytes([seconds, 1]) + elements.flatMap { bytes([UInt32($0.count)]) + $0 }
    }

    private struct Desk {
        let client: SessionClient

        init(map: String? = nil) throws {
            client = try SessionClient(
                shader, beside: map.map { ["a.frag.midi.json": #"{"version": 1, "controls": [\#($0)]}"#] } ?? [:])
        }

        var inbox: ControlInbox { client.session.controls }

        subscript(name: String) -> [Double] {
            client.session.update()
            return client.snapshot.editor?[name] ?? []
        }

        func osc(_ packet: [UInt8]) -> Desk {
            #expect(inbox.addOSC(packet[...], now: 1000))
            return self
        }

        func midi(_ messages: [UInt8]...) -> Desk {
            messages.forEach(inbox.addMIDI)
            return self
        }

        func learn(_ name: String, component: Int = 0) -> Desk {
            client.send(.learnMIDI(MIDIMap.Control(name, component: component)))
            return self
        }
    }

    @Test func floatsFitWholeNumbersAndChoices() throws {
        let desk = try Desk()
        #expect(desk.osc(Self.message("/count", 5.5))["count"] == [6])
        #expect(desk.osc(Self.message("/count", 1e20))["count"] == [10])
        #expect(desk.osc(Self.message("/edge", 0.4))["edge"] == [0])
        #expect(desk.osc(Self.message("/edge", 1.7))["edge"] == [2])
        #expect(desk.osc(Self.message("/cells", -3, 2.2))["cells"] == [0, 2])
        #expect(desk.osc(Self.message("/cells/x", 6.6))["cells"] == [7, 2])
        #expect(desk.osc(Self.message("/flag", 0.7))["flag"] == [1])
        #expect(desk.osc(Self.message("/u/depth", 0.5))["u_depth"] == [0.5])
    }

    @Test func everyOptionalTypeIsRead() throws {
        let desk = try Desk(map: #"{"parameter": "gain", "cc": 70}"#)
        let half: UInt32 = Float(0.5).bitPattern
        #expect(desk.osc(Self.message("/back", "r", words: [0xFF00_33FF]))["back"] == [1, 0, 0.2, 1])
        #expect(desk.osc(Self.message("/tint", "r", words: [0x0033_FF80]))["tint"] == [0, 0.2, 1])
        #expect(desk.osc(Self.message("/pad", "[fi]", words: [half, 2]))["pad"] == [0.5, 2])
        #expect(desk.osc(Self.message("/pad", "hd", words: [0, 3, 0x3FD0_0000, 0]))["pad"] == [3, 0.25])
        #expect(desk.osc(Self.message("/pad", "tc", words: [4, 1 << 31, 0x37]))["pad"] == [4.5, 7])
        #expect(desk.osc(Self.message("/count", "biN", words: [1, 0xAA00_0000, 8]))["count"] == [8])
        #expect(desk.osc(Self.message("/edge", "S") + Self.padded("glow"))["edge"] == [2])
        #expect(desk.osc(Self.message("/midi", "m", words: [0x00B0_467F]))["gain"] == [1])
        #expect(desk.osc(Self.padded("/flag"))["flag"] == [1])
        #expect(desk.osc(Self.message("/flag", "F"))["flag"] == [0])
    }

    @Test func aBundleOutlivesOneMessageAndWaitsForItsTime() throws {
        let desk = try Desk()
        let mixed = Self.bundle(
            Self.message("/gain", 1), Self.message("/x", "N"), Self.message("/x", "?"), Self.message("/count", 9))
        #expect(!desk.inbox.addOSC(mixed[...]) && desk["gain"] == [1] && desk["count"] == [9])
        let later = Self.bundle(at: 1002, Self.message("/count", 2), Self.bundle(at: 1003, Self.message("/count", 3)))
        #expect(desk.osc(later).osc(Self.bundle(at: 999, Self.message("/count", 1)))["count"] == [1])
        #expect(desk.inbox.releaseBundles(now: 1002.5) != nil && desk["count"] == [2])
        #expect(desk.inbox.releaseBundles(now: 1003.5) == nil && desk["count"] == [3])
    }

    @Test func aPatternReachesEveryAddressThatItMatches() throws {
        let desk = try Desk().osc(Self.message("/{gain,u_depth}", 1)).osc(Self.message("/pad/[x-y]", 2))
        #expect(desk["gain"] == [1] && desk["u_depth"] == [1] && desk["pad"] == [2, 2])
        #expect(desk.osc(Self.message("//w", 5))["back"] == [0, 0, 0, 5])
        for (pattern, address, matches) in [
            ("*", "a/b", false), ("*/?", "a/b", true), ("a?b", "a/b", false), ("[!a-c]", "d", true),
            ("[!a-c]", "b", false),
            ("[a-]", "-", true), ("a//d", "a/b/c/d", true), ("a//d", "a/d", true), ("a//d", "a/bd", false),
            ("{a,ab}c", "abc", true),
            (String(repeating: "*a", count: 90) + "b", String(repeating: "a", count: 120), false),
        ] {
            #expect(AddressPattern(pattern)?.matches(address) == matches, "\(pattern) \(address)")
        }
    }

    @Test func anyAddressIsLearntAndKept() throws {
        let desk = try Desk(
            map: #"{"parameter": "count", "osc": "/dial", "from": [0, 90]}, {"parameter": "u_depth", "cc": 1}"#)
        #expect(desk.learn("u_depth").osc(Self.message("/1/fader1", 0.75))["u_depth"] == [5])
        #expect(desk.learn("pad", component: 1).osc(Self.message("/1/xy", 0.5, 0.25))["pad"] == [0, 0.25])
        desk.client.send(.open(SceneRequest(desk.client.folder["a.frag"])))
        try #require(desk.client.reaches { $0.midi != nil })
        #expect(desk.osc(Self.message("/1/fader1", 0))["u_depth"] == [-10])
        #expect(desk.osc(Self.message("/1/xy", 0, 1))["pad"] == [0, 1])
        #expect(desk.osc(Self.message("/dial", 40))["count"] == [5])
        #expect(desk.midi([0xB0, 1, 127])["u_depth"] == [10])
    }

    /// It ties controllers 7 and 39, which would otherwise be the two halves of one knob.
    @Test func aMapOfRelease2WorksAsItDid() throws {
        let stored = try Files.text(fixture("release-0.2/inputs/live.glsl.midi.json"))
        let controls = try #require(stored.split(separator: "[").last?.split(separator: "]").first)
        let desk = try Desk(map: String(controls)).midi([0xB0, 7, 127], [0xB0, 39, 0], [0x99, 60, 127])
        #expect(desk["gain"] == [1] && desk["tint"].first == 0 && desk["tint"].last == 1)
        #expect(desk.midi([0xB0, 39, 127])["tint"].first == 1 && desk["gain"] == [1])
    }

    @Test func aTieToNoParameterIsNamedAndStopsNoOther() throws {
        let desk = try Desk(map: #"{"parameter": "Gain", "cc": 70}, {"parameter": "count", "cc": 70}"#)
        desk.inbox.addMIDI([0xB0, 70, 127])
        let told: [String] = desk.client.session.update().compactMap {
            if case .log(let warning) = $0 { warning.message } else { nil }
        }
        #expect(told.contains { $0.contains("'Gain'; did you mean 'gain'?") } && desk["count"] == [10])
    }

    @Test func pitchBendRestsInTheMiddle() throws {
        let desk = try Desk()
        #expect(desk.learn("u_depth").midi([0xB0, 123, 0], [0xE1, 0x7F, 0x7F])["u_depth"] == [10])
        #expect(desk.midi([0xE1, 0, 0x40])["u_depth"] == [0])
        #expect(desk.midi([0xE1, 0x7F, 0x3F])["u_depth"] == [-10.0 / 8192])
        #expect(desk.midi([0xE1, 0, 0])["u_depth"] == [-10])
        #expect(desk.learn("gain").midi([0xD0, 127])["gain"] == [1])
        #expect(try desk.client.folder.text("a.frag.midi.json").contains(#""channel": 2, "bend": true"#))
    }

    @Test func aPairOfControllersHasFourteenBits() throws {
        let desk = try Desk(map: #"{"parameter": "pad", "cc": 2}, {"parameter": "pad", "component": 1, "cc": 34}"#)
        #expect(desk.learn("gain").midi([0xB0, 7, 64], [0xB0, 39, 1])["gain"] == [8193.0 / 16383])
        #expect(desk.midi([0xB0, 39, 2])["gain"] == [8194.0 / 16383])
        #expect(desk.midi([0xB0, 7, 127])["gain"] == [1])
        // Its low half alone stands for the whole of it.
        #expect(desk.learn("tint").midi([0xB0, 39, 0])["tint"] == [16256.0 / 16383, 0, 0])
        // Two knobs that are each tied to something are no pair.
        #expect(desk.midi([0xB0, 2, 127], [0xB0, 34, 64])["pad"] == [1, 64.0 / 127])
    }
}
