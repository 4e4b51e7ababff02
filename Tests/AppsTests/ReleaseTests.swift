import TestSupport
import Testing

/// Holds what release 0.1 (commit 8e29ace) promised. Its own binary wrote the fixtures, which must never be regenerated.
@Suite struct ReleaseTests {
    static func stored(_ name: String) -> String { fixture("release-0.1/\(name)") }

    struct Transcript: CustomTestStringConvertible {
        let json: JSON
        var testDescription: String { json["run"]!.string! }

        static func all() throws -> [Transcript] {
            let path = stored("commands.json")
            return try JSON(parsing: Files.text(path), at: SourcePlace(path)).asArray().map(Transcript.init)
        }
    }

    /// Such as `findings[].line:number`.
    static func keys(of json: JSON, under path: String = "") -> Set<String> {
        switch json.value {
        case .object(let members): Set(members.flatMap { keys(of: $1, under: path.isEmpty ? $0 : "\(path).\($0)") })
        case .array(let items): Set(items.flatMap { keys(of: $0, under: path + "[]") })
        case .null: [path + ":null"]
        case .bool: [path + ":bool"]
        case .number: [path + ":number"]
        case .string: [path + ":string"]
        }
    }

    @Test(arguments: try Transcript.all())
    func aCommandKeepsItsStatusMessagesAndKeys(transcript: Transcript) throws {
        let folder = try Folder()
        try Child(["cp", "-r", Self.stored("inputs/."), folder.path]).wait()
        let outcome = try folder.twinshade(transcript.testDescription)
        #expect(Double(outcome.status) == transcript.json["status"]?.number)
        let messages = outcome.errors.lines.compactMap { line in
            line.wholeMatch(of: /(\S.*?: (?:error|warning|note)): .+ (\[[a-z-]+\])/).map { "\($0.1) \($0.2)" }
        }
        // That note said that the engine could not run the scene, which it can.
        let promisedMessages = transcript.json["messages"]?.array?.compactMap(\.string).filter {
            !$0.hasSuffix("[used-reference]")
        }
        #expect(messages == promisedMessages ?? [], "\(outcome.errors)")
        guard let promised = transcript.json["keys"]?.string?.split(separator: " ") else { return }
        #expect(try Set(promised.map(String.init)).subtracting(Self.keys(of: outcome.json)) == [])
    }

    /// In the fixture, `=` ends an option that takes a value.
    @Test(arguments: try Files.text(stored("options.txt")).split(separator: "\n").map(String.init))
    func aCommandKeepsItsOptions(row: String) throws {
        let words = row.split(separator: " ").map(String.init)
        let options = words.dropFirst().flatMap { $0.hasSuffix("=") ? [String($0.dropLast()), "value"] : [$0] }
        // The parser reaches the last word only by accepting all that comes before it.
        let errors = try Child([Child.twinshade, words[0]] + options + ["--never-an-option"]).wait().errors
        #expect(errors.hasPrefix("twinshade: error: no option '--never-an-option'"))
    }

    /// Some codes need a full disk or a failing driver, so no transcript can show them.
    @Test func everyCodeKeepsItsSpelling() throws {
        let promised = try Files.text(Self.stored("codes.txt")).split(separator: "\n").map(String.init)
        #expect(promised.filter { Diagnostic.Code(rawValue: $0) == nil } == [])
    }

    @Test func cpuGoldensKeepEveryBit() throws {
        let outcome = try Folder().twinshade("test --json --report report", Self.stored("scenes"))
        #expect(try outcome.status == 0 && outcome.json["passed"]?.number == 11, "\(outcome.output)")
    }

    @Test func versionOneFilesMeanWhatTheyDid() throws {
        var request = SceneRequest(fixture("scene-v1"))
        request.preset = "stored"
        #expect(try Scene(request).parameters["tint"] == [0, 0.5, 1])
        request = SceneRequest("julia")
        request.keyframeFile = fixture("keyframes-v1.json")
        let halfway = try Scene(request).keyframes.applied(to: [:], at: 1)
        #expect(halfway == ["c": [0.25, 0.5], "zoom": [2]])
    }
}
