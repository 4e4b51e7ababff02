import Diagnostics
import GLSLNavigation
import Platform
import SceneModel
import Sessions

/// Carries a new name into every file that knows the old one, open or not, or refuses.
///
/// A word in a shared file is a word of each scene that reads the file, so the rename spreads from scene to scene until
/// it reaches no more. Each of those is then loaded as it would be, and must come out the same but for the name.
package struct Renaming {
    package typealias Edit = (span: Span, text: String)

    package struct Wish: Sendable {
        let word: Token
        let scene: String
        let check: SourceCheck?
        let name: String
        /// The text of JSON files that the editor has open, by canonical path.
        let data: [String: [UInt8]]
        /// When, which tells it from any other.
        let asked: Double

        package init(_ word: Token, in scene: OpenScene, to name: String, data: [String: [UInt8]], asked: Double) {
            self.word = word
            self.scene = scene.name
            self.check = scene.check
            self.name = name
            self.data = data
            self.asked = asked
        }
    }

    let wish: Wish
    let settings: EditorSettings
    let store: FileStore
    let open: [String]
    let folders: [String]
    let pause: () throws -> Void

    /// By canonical path, and then by offset.
    private(set) var spans: [String: [Int: Span]] = [:]
    /// The scenes that have the word, by canonical path, each with who else may know it there.
    private(set) var reaches: [String: CodeIndex.Reach] = [:]
    private(set) var checks: [String: SourceCheck] = [:]

    var old: String { wish.word.text }

    mutating func edits() throws -> [Edit] {
        guard let check = wish.check else { return [] }
        checks[wish.scene] = check
        try rename(wish.word, in: wish.scene)
        if reaches[wish.scene] != .local, wish.name != old {
            let near = try Neighbourhood(
                of: Files.canonical(wish.word.span.file.name), store: store, open: open, folders: folders,
                data: wish.data, pause: pause)
            try spread(through: near)
            try refuseUncompiledUses(in: near)
            let before: [String: Graph] = try graphs(from: store)
            try renameInData(of: near, graphs: before)
            try verify(against: before)
        }
        if let path = spans.keys.first(where: { !Files.exists($0) && !open.contains($0) }) {
            throw refusal("it is used in \(path), which is no file that can be edited")
        }
        return spans.sorted { $0.key < $1.key }.flatMap { $0.value.sorted { $0.key < $1.key } }.map {
            ($0.value, wish.name)
        }
    }

    func refusal(_ reason: String) -> Diagnostic { Diagnostic(.refused, "'\(old)' is not renamed: \(reason)") }

    mutating func add(_ found: [Span]) {
        for span in found { spans[Files.canonical(span.file.name), default: [:]][span.range.lowerBound] = span }
    }

    /// Returns the words of that scene which are renamed with this one.
    @discardableResult
    private mutating func rename(_ word: Token, in scene: String) throws -> [Span] {
        let index: CodeIndex = checks[scene]!.index
        let found: [Span] = try index.renaming(word, to: wish.name)
        add(found)
        if reaches[scene] != .interface { reaches[scene] = index.reach(of: word) }
        return found
    }

    private mutating func spread(through near: Neighbourhood) throws {
        var searched: Set<String> = []
        // By scene: the words that have been followed there.
        var followed: [String: Set<[String]>] = [:]
        var isGrowing = true
        while exchange(&isGrowing, with: false) {
            for path in spans.keys.sorted() where searched.insert(path).inserted {
                for user in near.users(of: path) where checks[user] == nil {
                    try pause()
                    checks[user] = try SourceCheck(of: user, settings: settings, store: store, willCheck: pause)
                }
            }
            for (scene, check) in checks.sorted(by: { $0.key < $1.key }) {
                if reaches[scene] == nil, let word = wordShared(withPartnerOf: scene) {
                    try rename(word, in: scene)
                    isGrowing = true
                }
                for (path, offsets) in spans {
                    for offset in offsets.keys where followed[scene, default: []].insert([path, "\(offset)"]).inserted {
                        // An include that is checked alone may lack the declaration that its scenes give it.
                        guard let word = check.files[path]?.word(at: offset), !check.index.definitions(of: word).isEmpty
                        else { continue }
                        isGrowing = true
                        let found: [Span]
                        do { found = try rename(word, in: scene) } catch {
                            throw refusal("in \(scene), \(Diagnostic(error).message)")
                        }
                        followed[scene]?.formUnion(
                            found.map { [Files.canonical($0.file.name), "\($0.range.lowerBound)"] })
                    }
                }
            }
        }
    }

    /// A vertex shader goes with the fragment shader of its name whenever that is given a model, so no scene need join them.
    private func wordShared(withPartnerOf scene: String) -> Token? {
        func isVertex(_ path: String) -> Bool { ["vert", "vs", "vsh"].contains(Path.fileExtension(of: path)) }
        guard let check = checks[scene],
            reaches.contains(where: {
                $1 == .interface && Self.areNamesakes($0, scene) && isVertex($0) != isVertex(scene)
            })
        else { return nil }
        return check.files.values.flatMap(\.tokens).first { $0.text == old && check.index.reach(of: $0) == .interface }
    }

    private static func areNamesakes(_ first: String, _ second: String) -> Bool {
        Path.folder(of: first) == Path.folder(of: second) && Path.stem(of: first) == Path.stem(of: second)
    }

    /// What a word means is unknown in a file that is included only in a branch that is not taken, or after an error.
    private func refuseUncompiledUses(in near: Neighbourhood) throws {
        let read: [String: SourceFile] = reaches.keys.reduce([:]) {
            $0.merging(checks[$1]!.files) { first, _ in first }
        }
        func named(in file: SourceFile) -> [String] {
            file.tokens.filter { $0.kind == .string }.map {
                Files.canonical(Path.join(Path.folder(of: file.name), String($0.text.dropFirst().dropLast())))
            }
        }
        let wanted: Set<String> = Set(read.values.flatMap(named))
        let broken: [String] = reaches.keys.filter { checks[$0]!.diagnostics.contains { $0.severity == .error } }
        for path in near.paths(with: old) where read[path] == nil && Path.fileExtension(of: path) != "json" {
            guard let file = near.file(at: path), file.tokens.mentions(old) else { continue }
            let isPartner: Bool = broken.contains { reaches[$0] == .interface && Self.areNamesakes($0, path) }
            if isPartner || wanted.contains(path) || named(in: file).contains(where: { spans[$0] != nil }) {
                throw refusal(
                    "\(path) has that word too, and an error or an #if keeps it from being compiled with the rest")
            }
        }
    }
}
