import TestSupport
import Testing

/// Holds what each release promised: 0.1 is commit 8e29ace, and 0.2 is c555a00. A release's own binary wrote its
/// fixtures, which must never be regenerated.
@Suite struct ReleaseTests {
    static let releases = ["0.1", "0.2"]
    /// The codes that docs/changelog.md says are no longer given.
    static let retiredCodes = ["used-reference"]
    /// Those that failed on valid GLSL, and that docs/changelog.md says now pass.
    static let relaxedCommands = ["check part.glsl", "check varying.frag"]

    static func stored(_ name: String, by release: String) -> String { fixture("release-\(release)/\(name)") }

    static func rows(of name: String) throws -> [String] {
        try releases.flatMap { try Files.text(stored(name, by: $0)).split(separator: "\n").map(String.init) }.uniqued
    }

    struct Transcript: CustomTestStringConvertible {
        let release: String
        let json: JSON
        var line: String { json["run"]!.string! }
        var testDescription: String { "\(release): \(line)" }

        static func all() throws -> [Transcript] {
            try releases.flatMap { release in
                let path = stored("commands.json", by: release)
                let list = try JSON(parsing: Files.text(path), at: SourcePlace(path)).asArray()
                return list.map { Transcript(release: release, json: $0) }
            }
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
        try Child(["cp", "-r", Self.stored("inputs/.", by: transcript.release), folder.path]).wait()
        // The messages are those that llvmpipe gave rise to.
        let outcome = try folder.twinshade(transcript.line, environment: ["LIBGL_ALWAYS_SOFTWARE": "1"])
        guard !Self.relaxedCommands.contains(transcript.line) else { return #expect(outcome.status == 0) }
        #expect(Double(outcome.status) == transcript.json["status"]?.number)
        let messages = outcome.errors.lines.compactMap { line in
            line.wholeMatch(of: /(\S.*?: (?:error|warning|note)): .+ (\[[a-z-]+\])/).map { "\($0.1) \($0.2)" }
        }
        let promisedMessages = transcript.json["messages"]?.array?.compactMap(\.string).filter { message in
            !Self.retiredCodes.contains { message.hasSuffix("[\($0)]") }
        }
        #expect(messages == promisedMessages ?? [], "\(outcome.errors)")
        guard let promised = transcript.json["keys"]?.string?.split(separator: " ") else { return }
        #expect(try Set(promised.map(String.init)).subtracting(Self.keys(of: outcome.json)) == [])
    }

    /// In the fixture, `=` ends an option that takes a value.
    @Test(arguments: try rows(of: "options.txt"))
    func aCommandKeepsItsOptions(row: String) throws {
        let words = row.split(separator: " ").map(String.init)
        let options = words.dropFirst().flatMap { $0.hasSuffix("=") ? [String($0.dropLast()), "value"] : [$0] }
        // The parser reaches the last word only by accepting all that comes before it.
        let errors = try Child([Child.twinshade, words[0]] + options + ["--never-an-option"]).wait().errors
        #expect(errors.hasPrefix("twinshade: error: no option '--never-an-option'"))
    }

    /// Some codes need a full disk or a failing driver, so no transcript can show them.
    @Test func everyCodeKeepsItsSpelling() throws {
        let gone = try Self.rows(of: "codes.txt").filter { Diagnostic.Code(rawValue: $0) == nil }
        let changelog = try Files.text(projectRoot + "/docs/changelog.md")
        #expect(gone == Self.retiredCodes && gone.allSatisfy { changelog.contains("`\($0)`") })
    }

    @Test(arguments: [
        ("0.1", "scenes", "", 11), ("0.2", "compute", "", 3), ("0.2", "exact", " --exact", 5),
        ("0.2", "exact", " --exact --backend gpu", 5),
    ])
    func goldensKeepEveryBit(release: String, suite: String, options: String, count: Int) throws {
        let outcome = try Folder().twinshade("test --json --report report" + options, Self.stored(suite, by: release))
        #expect(try outcome.status == 0 && outcome.json["passed"]?.number == Double(count), "\(outcome.output)")
    }

    @Test func aPerformanceReplaysAsItDid() throws {
        let folder = try Folder()
        try Child(["cp", "-r", Self.stored("inputs/.", by: "0.2"), folder.path]).wait()
        let outcome = try folder.twinshade(
            "record live.glsl --replay show.log --size 8x8 --fps 10 --backend cpu -o a.raw")
        #expect(outcome.status == 0, "\(outcome.errors)")
        #expect(try folder.bytes("a.raw") == Files.read(Self.stored("show.raw", by: "0.2"), limit: .max))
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
