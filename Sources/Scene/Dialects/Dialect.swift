import Platform
import SceneModel

/// The conventions that a shader file is written in. docs/dialects.md describes each.
package enum Dialect: String, CaseIterable, Sendable {
    case plain, sandbox, shadertoy, isf, spritekit, bonzomatic, flutter, twigl, retroarch
    case transition = "gl-transitions"

    /// Whether a file declares all that it uses, and so is GLSL as it stands.
    package var isSelfContained: Bool { self == .plain || self == .sandbox }

    package static func mayHaveSound(_ source: SourceFile) -> Bool { source.tokens.mentions("mainSound") }

    /// Recognises a shader by what it defines and what it leaves undeclared. An extension alone proves nothing.
    package init(of source: SourceFile, files: SourceFiles) {
        let code = Outline(source, files: files)
        let words = code.words
        let declared = code.globalNames
        func leavesUndeclared(_ names: String...) -> Bool {
            names.contains { words.contains($0) && !declared.contains($0) }
        }
        let hasMain = !code.definitions(of: "main").isEmpty
        let hasDirective = code.directives.contains(where: ShadertoyFile.claims)
        if ISFHeader.isPresent(in: source) {
            self = .isf
        } else if RetroArchDialect.claims(source) {
            self = .retroarch
        } else if leavesUndeclared("FlutterFragCoord") {
            self = .flutter
        } else if hasMain, !code.interfaceNames.isDisjoint(with: ["fGlobalTime", "v2Resolution"]) {
            self = .bonzomatic
        } else if TwiglDialect.claims(source, code) {
            self = .twigl
        } else if !hasMain, !code.definitions(of: "transition").isEmpty,
            !code.definitions(of: "mainImage").contains(where: { $0.typeSpecifier?.text == "void" })
        {
            self = .transition
        } else if hasDirective || (!hasMain && !words.isDisjoint(with: ["mainImage", "mainCubemap", "mainSound"])) {
            self = .shadertoy
        } else if leavesUndeclared("v_tex_coord", "SKDefaultShading")
            || (!words.contains("uniform") && leavesUndeclared("u_texture", "u_time"))
        {
            self = .spritekit
        } else if !code.directives.contains("include"),
            leavesUndeclared("iResolution", "iTime", "iGlobalTime", "iDate", "iMouse", "iFrame")
        {
            self = .shadertoy
        } else if hasMain, Path.fileExtension(of: source.name) == "fsh",
            !code.directives.contains("version"), words.isDisjoint(with: ["uniform", "varying"])
        {
            self = .spritekit
        } else {
            let usesSandboxNames = ["resolution", "time", "surfacePosition"].contains(
                where: code.interfaceNames.contains)
            self =
                usesSandboxNames && !declared.contains("u_resolution") && !declared.contains("u_time")
                ? .sandbox : .plain
        }
    }
}
