import GLSLVersions
import Platform
import SceneModel

/// A vertex or compute shader in a file of its own. It can be compiled, but only a scene can say how to run it.
package struct LooseShader {
    let stage: ShaderStage
    private let source: SourceFile

    /// Nil if it is neither.
    package init?(_ source: SourceFile) {
        self.source = source
        let ending = Path.fileExtension(of: source.name)
        let words = Set(source.tokens.map(\.text))
        let isFragment = !words.isDisjoint(with: ["gl_FragColor", "gl_FragCoord", "mainImage"])
        if ending == "comp" || (words.contains("local_size_x") && !isFragment) {
            stage = .compute
        } else if ["vert", "vs", "vsh"].contains(ending) || (words.contains("gl_Position") && !isFragment) {
            stage = .vertex
        } else {
            return nil
        }
    }

    /// Returns what the target forbids.
    package func compile(files: SourceFiles, options: ImportOptions) throws -> [Violation] {
        let importer = Importer(files: files, options: options)
        let partner = source.namesake("fs")
        // Such a vertex shader uses what the header of its fragment shader declares.
        if stage == .vertex, files.exists(partner), case let fragment = try files.source(partner),
            ISFHeader.isPresent(in: fragment)
        {
            try importer.open(fragment)
            return importer.violations
        }
        do {
            _ = try importer.compileAsDesktopOrES(stage: stage, file: source.name) {
                try importer.preprocess(source, defines: $0)
            }
        } catch {
            throw ForeignLanguage(of: source)?.refusal ?? error
        }
        return importer.violations
    }
}
