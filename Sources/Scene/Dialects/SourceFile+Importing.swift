import Platform
import SceneModel

extension SourceFile {
    var isJSON: Bool { Path.fileExtension(of: name) == "json" || text.first { !$0.isWhitespace } == "{" }

    /// Each without its `#`, whether or not its branch is taken.
    var directiveLines: [[Token]] { tokens.lines.filter { $0.first?.text == "#" }.map { Array($0.dropFirst()) } }

    /// The path of the file beside it that has the same name and this extension.
    func namesake(_ ending: String) -> String { Path.join(Path.folder(of: name), Path.stem(of: name) + "." + ending) }
}
