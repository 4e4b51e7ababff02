import Platform
import SceneModel

/// A file's name that says which stage it holds, such as `lit.vs`, `lit.vert.glsl`, `lit_vertex.glsl` or `LitVert.glsl`.
package struct StageName {
    /// Each way to spell the stages, in the order of the pipeline.
    private static let spellings: [[String]] = [
        ["vert", "tesc", "tese", "geom", "frag", "comp"], ["vs", "tcs", "tes", "gs", "fs", "cs"],
        ["vsh", "tcsh", "tesh", "gsh", "fsh", "csh"],
        ["vertex", "control", "evaluation", "geometry", "fragment", "compute"],
    ]

    /// The extensions of shaders' files.
    package static let extensions: [String] = spellings.flatMap(\.self) + ["glsl"]

    package let stage: ShaderStage
    private let before: String
    private let after: String
    private let words: [String]

    package init?(_ path: String) {
        after = path.hasSuffix(".glsl") ? ".glsl" : ""
        let rest: Substring = path.dropLast(after.count)
        let capitalised: [[String]] =
            after.isEmpty ? [] : Self.spellings.map { $0.map { $0.prefix(1).uppercased() + $0.dropFirst() } }
        for words in Self.spellings + capitalised {
            for (stage, word) in zip(ShaderStage.allCases, words) where rest.hasSuffix(word) {
                let start: Substring = rest.dropLast(word.count)
                let standsAlone: Bool = word.first?.isUppercase == true || (start.last.map("._-/".contains) ?? true)
                guard after.isEmpty ? start.last == "." : standsAlone else { continue }
                self.stage = stage
                self.words = words
                before = String(start)
                return
            }
        }
        return nil
    }

    /// The file of the same name for another stage.
    func path(for other: ShaderStage) -> String {
        before + words[ShaderStage.allCases.firstIndex(of: other) ?? 0] + after
    }

    /// Those of the other stages of a draw that exist.
    package func partners(where exists: (String) -> Bool) -> [ShaderStage: String] {
        guard stage != .compute else { return [:] }
        let others: [ShaderStage] = ShaderStage.allCases.filter {
            $0 != stage && $0 != .compute && exists(path(for: $0))
        }
        return Dictionary(uniqueKeysWithValues: others.map { ($0, path(for: $0)) })
    }
}

extension ShaderStage {
    /// By a file's extension, or else by what only one stage says, or else by the rest of its name.
    package init(of source: SourceFile) {
        let named: ShaderStage? = StageName(source.name)?.stage
        let words = Set(source.tokens.map(\.text))
        let signs: [(stage: ShaderStage, words: [String])] = [
            (.fragment, ["gl_FragColor", "gl_FragCoord", "mainImage"]), (.compute, ["local_size_x"]),
            (.geometry, ["EmitVertex"]),
            (.tessEvaluation, ["gl_TessCoord"]), (.tessControl, ["gl_out", "gl_TessLevelOuter"]),
            (.vertex, ["gl_Position"]),
        ]
        let shown: ShaderStage? = signs.first { !words.isDisjoint(with: $0.words) }?.stage
        let isSettled: Bool =
            Path.fileExtension(of: source.name) != "glsl" && (named != .fragment || words.contains("version"))
        self = (isSettled ? named ?? shown : shown ?? named) ?? .fragment
    }
}
